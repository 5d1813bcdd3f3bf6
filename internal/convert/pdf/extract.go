package pdf

import (
	"errors"
	"strings"
	"unicode"

	"github.com/klippa-app/go-pdfium"
	pdferrors "github.com/klippa-app/go-pdfium/errors"
	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"

	"github.com/drover/drover/internal/crawl/oneline"
)

const (
	maxMetaBytes = 4 << 10
	// textCopies of the text exist at once: a page as read, and the whole before and after it grows.
	textCopies = 3
)

// extract reads a document. It draws on the job's memory before it keeps any text.
func extract(instance pdfium.Pdfium, body []byte, maxPages int, j *job) (Result, error) {
	opened, err := instance.OpenDocument(&requests.OpenDocument{File: &body})
	if errors.Is(err, pdferrors.ErrPassword) || errors.Is(err, pdferrors.ErrSecurity) {
		return Result{}, ErrEncrypted
	} else if err != nil {
		return Result{}, ErrDamaged
	}
	doc := openFile{instance, opened.Document}
	count, err := instance.FPDF_GetPageCount(&requests.FPDF_GetPageCount{Document: doc.ref})
	if err != nil {
		return Result{}, ErrDamaged
	}
	result := Result{Title: doc.meta("Title"), Author: doc.meta("Author"), Truncated: count.PageCount > maxPages}
	damaged := false
	for index := range min(count.PageCount, maxPages) {
		text, err := doc.pageText(index)
		if err != nil {
			damaged = true
			result.Truncated = true
			continue
		}
		if len(result.Text)+len(text) > MaxTextBytes {
			result.Truncated = true
			break
		}
		if text == "" {
			continue
		}
		if err := j.draw(textCopies * int64(len(text))); err != nil {
			result.Truncated = true
			break
		}
		if len(result.Text) > 0 {
			result.Text = append(result.Text, '\n')
		}
		result.Text = append(append(result.Text, text...), '\n')
	}
	if damaged && len(result.Text) == 0 {
		return Result{}, ErrDamaged
	}
	return result, nil
}

type openFile struct {
	pdfium pdfium.Pdfium
	ref    references.FPDF_DOCUMENT
}

func (f openFile) meta(tag string) string {
	meta, err := f.pdfium.FPDF_GetMetaText(&requests.FPDF_GetMetaText{Document: f.ref, Tag: tag})
	if err != nil {
		return ""
	}
	value := strings.ToValidUTF8(meta.Value[:min(len(meta.Value), maxMetaBytes)], "")
	return oneline.Collapse(clean(value))
}

// pageText takes a page's text in one call; the library's GetPageText makes one
// for each character. Loading a page by index closes the page before it.
func (f openFile) pageText(index int) (string, error) {
	page := requests.Page{ByIndex: &requests.PageByIndex{Document: f.ref, Index: index}}
	loaded, err := f.pdfium.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: page})
	if err != nil {
		return "", err
	}
	defer func() { _, _ = f.pdfium.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: loaded.TextPage}) }()
	chars, err := f.pdfium.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: loaded.TextPage})
	if err != nil || chars.Count <= 0 {
		return "", err
	}
	text, err := f.pdfium.FPDFText_GetText(&requests.FPDFText_GetText{TextPage: loaded.TextPage, Count: chars.Count})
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
