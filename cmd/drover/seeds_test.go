package main

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func seedsIn(text string) ([]string, error) {
	return (&app{stdin: strings.NewReader(text)}).readSeeds("-")
}

func TestSeedsAsPeopleSaveThem(t *testing.T) {
	const a, b = "https://example.com/a,b", "example.org/é"
	utf16 := func(order unicode.Endianness) string {
		return must(unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(a + "\r\n" + b + "\r\n"))
	}
	for name, text := range map[string]string{
		"plain":         a + "\n" + b,
		"Windows":       "\ufeff" + a + "\r\n" + b + "\r\n",
		"old Mac":       a + "\r" + b + "\r",
		"blank lines":   "\n \n  " + a + "\t\n\n# a comment\n" + b + "\u00a0\n\n",
		"spreadsheet":   `"` + a + `"` + "\r\n" + b + "\r\n",
		"joined files":  "\ufeff" + a + "\n\ufeff" + b,
		"UTF-16":        utf16(unicode.LittleEndian),
		"UTF-16, other": utf16(unicode.BigEndian),
	} {
		if seeds, err := seedsIn(text); err != nil || !slices.Equal(seeds, []string{a, b}) {
			t.Errorf("%s: got %q, %v", name, seeds, err)
		}
	}
}

func TestBadSeedsNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"url\nexample.com":                          "line 1",
		"example.com\r\n\r\nftp://example.com":      "line 3",
		"example.com\tHome":                         "line 1",
		"example.com,Home":                          "line 1",
		"https://me:pw@example.com":                 "line 1",
		"a.com\n" + strings.Repeat("a", 1<<20):      "line 2",
		"\n# nothing\n":                             "has no URL",
		strings.Repeat("example.com\n", maxSeeds+1): "more than 10000",
	} {
		if _, err := seedsIn(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}
