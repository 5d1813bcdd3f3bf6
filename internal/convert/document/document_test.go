package document

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/drover/drover/internal/crawl/weburl"
)

var base, _ = weburl.Parse("https://a.test/Page.HTML?a.md")

func TestSample(t *testing.T) {
	for head, root := range map[string]string{
		"\ufeff \n<!DOCTYPE HTML>":                 "html",
		"<?xml version='1.0'?><!-- c --><rdf:RDF ": "rdf",
		"\xff\xfe<\x00p\x00>\x00":                  "p",
		"<a@b.test>":                               "",
		"words <b>":                                "",
	} {
		if s := NewSample("", "", base, []byte(head)); s.Root != root || s.Extension != ".html" {
			t.Errorf("%q: the root is %q and the extension %q", head, s.Root, s.Extension)
		}
	}
	s := NewSample("text/html", "text/html", base, []byte(` [ {"a": "`+strings.Repeat("b", HeadBytes)+`c"}]`))
	if !s.DeclaredHTML() || !s.StartsAsJSON() || !s.StartsWith("[") || !s.Contains("b") || s.Contains("c") {
		t.Errorf("got %.20q", s.Head)
	}
}

func TestLinkSetKeepsDistinctLinksUpToItsLimit(t *testing.T) {
	links := LinkSet{Budget: new(weburl.NewBudget(1 << 30))}
	for i := range MaxLinks {
		u, _ := base.Resolve(fmt.Sprint(i))
		if err := errors.Join(links.Add(u), links.Add(u)); err != nil {
			t.Fatal(err)
		}
	}
	if err := links.Add(base); !errors.Is(err, ErrEnoughLinks) || len(links.URLs) != MaxLinks {
		t.Errorf("%d links, error %v", len(links.URLs), err)
	}
}

func TestInlineTextHoldsNoMarkup(t *testing.T) {
	for got, want := range map[string]string{
		InlineLink("a [b]\n*c*", "/d(e)"):                        `[a \[b\] \*c\*](/d\(e\))`,
		InlineLink("", "/a"):                                     "[/a](/a)",
		StripTags("<p>A<b>B</b></p>C &amp;<script>x()</script>"): "AB C &",
		StripTags(" a\nb "):                                      "a b",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAReaderEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	reader := NewReader(ctx, []byte("ab"))
	if n, err := reader.Read(make([]byte, 1)); n != 1 || err != nil {
		t.Fatalf("read %d bytes: %v", n, err)
	}
	cancel()
	if _, err := io.ReadAll(reader); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
