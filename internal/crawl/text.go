package crawl

import "github.com/drover/drover/internal/crawl/oneline"

// Shorten is oneline.Shorten.
func Shorten(text string, limit int) string { return oneline.Shorten(text, limit) }
