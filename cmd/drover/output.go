package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf16"

	"golang.org/x/term"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/oneline"
)

func failure(coded *api.Error) api.Failure { return api.Failure{Error: coded.Brief()} }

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

// What the server's messages call tools and arguments. A name in a URL or in quotes is left alone.
var (
	toolNames     = regexp.MustCompile(`(?:^|[ (])(?:crawl_(?:start|status|pages|urls|stop|resume|refresh|list|delete|search)|read_result)\b`)
	argumentNames = regexp.MustCompile(`(?:^|[ (])(?:max(?:Pages|Depth|Bytes|Seconds)|(?:in|ex)cludeUrls|retryFailed|waitSeconds|delayMs|ignoreRobots|idempotencyKey|jsRender)\b`)
)

// inCommands rewords a message for someone at the command line.
func inCommands(message string) string {
	reword := func(names *regexp.Regexp, say func(name string) string) {
		message = names.ReplaceAllStringFunc(message, func(match string) string {
			name := strings.TrimLeft(match, " (")
			return strings.TrimSuffix(match, name) + say(name)
		})
	}
	reword(argumentNames, func(name string) string { return "--" + kebab(name) })
	reword(toolNames, func(name string) string {
		return "`drover " + strings.NewReplacer("crawl_start", "crawl", "crawl_", "", "_result", "").Replace(name) + "`"
	})
	return message
}
