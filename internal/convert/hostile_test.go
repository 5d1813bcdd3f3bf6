package convert

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/drover/drover/internal/convert/document"
	"github.com/drover/drover/internal/convert/extract/work/heaptest"
	"github.com/drover/drover/internal/convert/feed"
	"github.com/drover/drover/internal/convert/html"
	"github.com/drover/drover/internal/convert/markdown"
	"github.com/drover/drover/internal/convert/text"
)

// shape is a body: an opening, and a part to repeat, in which "№" is the number of the repetition.
type shape struct {
	kind          *document.Type
	opening, part string
}

func (s shape) body(size int) []byte {
	body := append(make([]byte, 0, size+len(s.part)), s.opening...)
	if !strings.Contains(s.part, "№") {
		return append(body, strings.Repeat(s.part, (size-len(body))/len(s.part))...)
	}
	for i := 0; len(body) < size-len(s.part); i++ {
		body = append(body, strings.ReplaceAll(s.part, "№", strconv.Itoa(i))...)
	}
	return body
}

func (s shape) read(ctx context.Context, converter *Converter, body []byte) (document.Document, error) {
	if s.kind == html.Type {
		// This is for the search for a charset. The extractor has hostile pages of its own.
		return document.Verbatim(s.kind.Decode(body, "")), ctx.Err()
	}
	return converter.Convert(ctx, s.kind, document.Input{Body: body, URL: base})
}

var hostile = map[string]shape{
	"tripling text":     {text.Type, "", "\x80"},
	"invalid UTF-8":     {text.Type, "é", "a\xff"},
	"meta attributes":   {html.Type, "\x80charset<meta", " a"},
	"unclosed links":    {markdown.Type, "", "[a]("},
	"quotes":            {markdown.Type, "", "> ]("},
	"deep quotes":       {markdown.Type, "", strings.Repeat(">", 16_000) + "](\n"},
	"references":        {markdown.Type, "", "\n[a]: /" + strings.Repeat("&a", 4000) + "\n\n" + strings.Repeat("[a] ", 2000) + "\n"},
	"long fence":        {markdown.Type, strings.Repeat("`", 16_383) + "\n", "](\n"},
	"long hosts":        {markdown.Type, "", "[a](//" + strings.Repeat("@", 8000) + "h)\n\n"},
	"long base":         {feed.Type, `<feed xml:base="/` + strings.Repeat("a", 4000) + `/">`, `<entry><link href="№"/></entry>`},
	"base of segments":  {feed.Type, `<feed xml:base="/é` + strings.Repeat("a/", 2000) + `">`, `<entry><link href="é"/></entry>`},
	"nested titles":     {feed.Type, "<channel>", strings.Repeat("<item><title>", 120) + strings.Repeat("&amp;amp; ", 3000) + strings.Repeat("</title></item>", 120)},
	"stray end tags":    {feed.Type, "<feed><title>a</title>" + strings.Repeat("<a><b>", 120), "</c>"},
	"item attributes":   {feed.Type, "<feed><title>a</title><entry", " a"},
	"marked-up entries": {feed.Type, "<feed>", "<entry><summary>&lt;b></summary></entry>"},
	"empty elements":    {feed.Type, "<feed><title>a</title>", "<a/>"},
}

func TestHostileDocumentsAreBounded(t *testing.T) {
	converter := newConverter(t, document.Options{})
	const size = 64 << 10
	for name, s := range hostile {
		body := s.body(size)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		content, err := s.read(t.Context(), converter, body)
		runtime.ReadMemStats(&after)
		links := 0
		for _, link := range content.Links {
			links += len(link.String())
		}
		if allocated := after.TotalAlloc - before.TotalAlloc; err != nil || max(len(content.Markdown), links) > 6*size+1<<20 || allocated > 256<<20 {
			t.Errorf("%s: %d bytes of text and %d of links, %d allocated, error %v", name, len(content.Markdown), links, allocated, err)
		}
	}
}

func TestLimitsAreReported(t *testing.T) {
	converter := newConverter(t, document.Options{})
	for name, want := range map[string][2]bool{"long hosts": {false, true}, "long base": {true, true}, "nested titles": {true, true}, "empty elements": {}} {
		content, err := hostile[name].read(t.Context(), converter, hostile[name].body(1<<20))
		if got := [2]bool{content.Truncated, content.MoreLinks}; got != want || err != nil {
			t.Errorf("%s: truncated and more links are %v, error %v", name, got, err)
		}
	}
	long := []byte(strings.Repeat("€", document.MaxText/3+1))
	if content, _ := converter.Convert(t.Context(), text.Type, document.Input{Body: long}); !content.Truncated || len(content.Markdown) != document.MaxText/3*3 {
		t.Errorf("%d bytes, truncated: %v", len(content.Markdown), content.Truncated)
	}
}

func TestConvertStopsWithItsContext(t *testing.T) {
	converter := newConverter(t, document.Options{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for name, s := range hostile {
		if _, err := s.read(ctx, converter, s.body(64<<10)); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func BenchmarkHostile(b *testing.B) {
	converter := newConverter(b, document.Options{})
	for name, s := range hostile {
		for _, size := range []int{16 << 20 / 10, 16 << 20} {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				body := s.body(size)
				heaptest.Benchmark(b, size, s.kind.Memory(body), func() error {
					_, err := s.read(b.Context(), converter, body)
					return err
				})
			})
		}
	}
}
