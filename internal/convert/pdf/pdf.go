// Package pdf is the type of PDF files. It extracts their text with PDFium, which
// runs in a WebAssembly sandbox without files or network.
package pdf

import (
	"bytes"
	"context"
	"fmt"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/convert/document"
)

const (
	mediaType = "application/pdf"
	magic     = "%PDF-"
)

// Type reads PDF files. It has no Memory, since a file's size says little of what its sandbox will need.
var Type = &document.Type{
	Name:       "PDF",
	Version:    1,
	MediaTypes: []string{mediaType},
	Recognize:  recognize,
	Open:       func(c document.Config) document.Engine { return NewReader(c.CacheDir, c.MaxMemory) },
}

func recognize(s document.Sample) (string, document.Match) {
	if s.StartsWith(magic) || s.Declared == mediaType && (len(s.Head) == 0 || s.Contains(magic)) {
		return mediaType, document.Certain
	}
	return "", document.NoMatch
}

// Prepare returns the conversion, on which no option bears.
func (r *Reader) Prepare(document.Options) (document.ConvertFunc, error) { return r.convert, nil }

func (r *Reader) convert(ctx context.Context, in document.Input) (document.Document, error) {
	read, err := r.Text(ctx, in.Body, in.Key, in.Memory)
	if err != nil {
		return document.Document{}, fmt.Errorf("the PDF cannot be read: %w", err)
	}
	doc := document.Document{Title: read.Title, Author: read.Author, Markdown: read.Text, Truncated: read.Truncated}
	if len(bytes.TrimSpace(read.Text)) == 0 {
		doc.Warning = document.Warning{Code: api.WarningNoText, Message: "The PDF has no text; it may be scanned pictures."}
	}
	return doc, nil
}
