package pdf

import (
	"context"
	"errors"
	"io"
	"strings"
	"unicode"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const wasmPageBytes = 64 << 10

// engine is compiled PDFium. Each document gets a fresh instance of it, so
// that nothing of one document is left for the next.
type engine struct {
	pool  pdfium.Pool
	cache wazero.CompilationCache
	// interrupt ends the running call, and the engine's use.
	interrupt context.CancelFunc
}

func startEngine(cacheDir string) (*engine, error) {
	if cacheDir != "" {
		// The cache only saves time, so a broken one must not stop the reading.
		if cache, err := wazero.NewCompilationCacheWithDir(cacheDir); err == nil {
			if started, err := startWithCache(cache); err == nil {
				return started, nil
			}
		}
	}
	return startWithCache(wazero.NewCompilationCache())
}

func startWithCache(cache wazero.CompilationCache) (*engine, error) {
	ctx, interrupt := context.WithCancel(context.Background())
	pool, err := webassembly.Init(webassembly.Config{
		Context:  ctx,
		MaxTotal: 1,
		// Without a file system of its own, PDFium is given the host's.
		FSConfig: wazero.NewFSConfig(),
		Stdout:   io.Discard,
		Stderr:   io.Discard,
		RuntimeConfig: wazero.NewRuntimeConfig().
			WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
			WithMemoryLimitPages(MaxMemory / wasmPageBytes).
			WithCloseOnContextDone(true).
			WithCompilationCache(cache),
	})
	if err != nil {
		interrupt()
		return nil, errors.Join(err, cache.Close(context.Background()))
	}
	return &engine{pool: pool, cache: cache, interrupt: interrupt}, nil
}

func (e *engine) close() {
	// Both only free memory.
	_ = e.pool.Close()
	_ = e.cache.Close(context.Background())
	e.interrupt()
}

func (e *engine) extract(body []byte, maxPages int) (Result, error) {
	instance, err := e.pool.GetInstanceWithContext(context.Background())
	if err != nil {
		return Result{}, err
	}
	// Kill drops the sandbox whole, where Close would run more code in it.
	defer func() { _ = instance.Kill() }()

	opened, err := instance.OpenDocument(&requests.OpenDocument{File: &body})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return Result{}, ErrEncrypted
	} else if err != nil {
		return Result{}, ErrDamaged
	}
	doc := document{instance, opened.Document}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: doc.ref})
	if err != nil {
		return Result{}, ErrDamaged
	}
	result := Result{Title: doc.meta("Title"), Author: doc.meta("Author"), Truncated: count.PageCount > maxPages}
	damaged := false
	for index := range min(count.PageCount, maxPages) {
		text, err := doc.pageText(index)
		if err != nil {
			damaged, result.Truncated = true, true
			continue
		}
		if len(result.Text)+len(text) > MaxTextBytes {
			result.Truncated = true
			break
		}
		if text != "" && len(result.Text) > 0 {
			result.Text = append(result.Text, '\n')
		}
		if text != "" {
			result.Text = append(append(result.Text, text...), '\n')
		}
	}
	if damaged && len(result.Text) == 0 {
		return Result{}, ErrDamaged
	}
	return result, nil
}

type document struct {
	pdfium pdfium.Pdfium
	ref    references.FPDF_DOCUMENT
}

func (d document) meta(tag string) string {
	meta, err := d.pdfium.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: d.ref, Tag: tag})
	if err != nil {
		return ""
	}
	return strings.Join(strings.Fields(clean(meta.Value)), " ")
}

// pageText takes a page's text in one call; the library's GetPageText makes one
// for each character. Loading a page by index closes the page before it.
func (d document) pageText(index int) (string, error) {
	page := requests.Page{ByIndex: &requests.PageByIndex{Document: d.ref, Index: index}}
	loaded, err := d.pdfium.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return "", err
	}
	defer func() { _, _ = d.pdfium.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage}) }()
	chars, err := d.pdfium.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: loaded.TextPage})
	if err != nil || chars.Count <= 0 {
		return "", err
	}
	text, err := d.pdfium.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: loaded.TextPage, Count: chars.Count})
	if err != nil {
		return "", err
	}
	return clean(text.Text), nil
}

// clean drops control characters, and U+FFFE, with which PDFium marks a word
// hyphenated across lines.
func clean(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r == 0xFFFE || unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text))
}
