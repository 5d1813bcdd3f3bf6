package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf16"

	"golang.org/x/term"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/oneline"
)

func printJSON[T any](w io.Writer, value T) error {
	encoded, err := api.Encode(value)
	if err != nil {
		return err
	}
	// JSON escapes the C0 controls, but not the others that a terminal obeys.
	var line strings.Builder
	for _, r := range string(encoded) {
		if !steersTerminal(r) {
			line.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&line, `\u%04x`, unit)
		}
	}
	_, err = fmt.Fprintln(w, line.String())
	return err
}

// steersTerminal reports whether r moves the cursor, reorders a line, or is one of the
// tag characters, which spell text that nobody sees.
func steersTerminal(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	}
	return unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r >= 0xE0000 && r <= 0xE007F
}

// show prints a result: as JSON if that was asked for, and otherwise for a person.
func show[R any](a *app, result R, human func(R)) error {
	if a.json {
		return printJSON(a.stdout, result)
	}
	human(result)
	return nil
}

// terminal returns w's file if it is a terminal, and otherwise nil.
func terminal(w io.Writer) *os.File {
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return file
	}
	return nil
}

// printable keeps a site's text from steering the terminal, or reordering a line.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if steersTerminal(r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// oneLine is printable for a text that must not begin a line of its own.
func oneLine(text string) string { return oneline.Collapse(printable(text)) }

// printContent writes stored text unchanged, except to a terminal.
func (a *app) printContent(text string) error {
	if terminal(a.stdout) != nil {
		text = printable(text)
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
	}
	_, err := io.WriteString(a.stdout, text)
	return err
}

// table aligns rows under a header. Call Flush after the last.
type table struct{ *tabwriter.Writer }

func newTable(w io.Writer, header ...any) table {
	t := table{tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)}
	if len(header) > 0 {
		t.row(header...)
	}
	return t
}

func (t table) row(cells ...any) {
	line := make([]string, len(cells))
	for i, cell := range cells {
		line[i] = oneLine(fmt.Sprint(cell))
	}
	fmt.Fprintln(t, strings.TrimRight(strings.Join(line, "\t"), "\t"))
}

// field adds a labelled row, unless it has no text.
func (t table) field(label, text string) {
	if text != "" {
		t.row(label, text)
	}
}
