// Package text is the type of all text that no other type reads, such as JSON, XML and source code.
package text

import (
	"context"

	"github.com/drover/drover/internal/convert/document"
)

// Type keeps text as it is.
var Type = &document.Type{
	Name:      "text",
	Version:   1,
	IsText:    true,
	Recognize: recognize,
	Memory:    document.DecodeMemory,
	Open:      document.Stateless(convert),
}

func recognize(s document.Sample) (string, document.Match) {
	switch {
	case (s.Declared == "" || s.DeclaredHTML()) && s.StartsAsJSON():
		return "application/json", document.Likely
	case s.Declared != "":
		return s.Declared, document.Likely
	case s.StartsWith("<?xml"):
		return "application/xml", document.Likely
	}
	return "text/plain", document.Likely
}

func convert(_ context.Context, in document.Input) (document.Document, error) {
	return document.Verbatim(in.Body), nil
}
