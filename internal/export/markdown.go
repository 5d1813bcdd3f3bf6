package export

import (
	"bufio"
	"bytes"
	"fmt"
	"strconv"

	"github.com/drover/drover/internal/document"
	"github.com/drover/drover/internal/weburl"
)

// writeMarkdown gives each page's text unchanged, under front matter that names it.
func writeMarkdown(w *bufio.Writer, _ string, src Source) error {
	return src.each(Need{Markdown: true}, func(r Record) error {
		if r.Markdown == nil {
			return nil
		}
		fmt.Fprintf(w, "---\nurl: %s\n", r.Page.URL)
		if r.Page.Title != "" {
			fmt.Fprintf(w, "title: %s\n", strconv.Quote(r.Page.Title))
		}
		_, _ = w.WriteString("---\n\n")
		_, _ = w.Write(r.Markdown)
		if !bytes.HasSuffix(r.Markdown, []byte("\n")) {
			_ = w.WriteByte('\n')
		}
		return w.WriteByte('\n')
	})
}

// writeLLMsTxt writes an index in the form of llmstxt.org, then the full text.
func writeLLMsTxt(w *bufio.Writer, seedURL string, src Source) error {
	name := seedURL
	if seed, err := weburl.Parse(seedURL); err == nil {
		name = seed.Hostname()
	}
	fmt.Fprintf(w, "# %s\n\n> Pages crawled from %s. Their full text follows this index.\n\n## Pages\n\n",
		document.InlineText(name), document.InlineText(seedURL))
	err := src.each(Need{}, func(r Record) error {
		if r.Page.MarkdownRef == "" {
			return nil
		}
		_, _ = w.WriteString("- " + document.InlineLink(r.Page.Title, r.Page.URL))
		if description := document.InlineText(r.Page.Description); description != "" {
			_, _ = w.WriteString(": " + description)
		}
		return w.WriteByte('\n')
	})
	if err != nil {
		return err
	}
	_ = w.WriteByte('\n')
	return writeMarkdown(w, seedURL, src)
}
