package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"text/tabwriter"
	"unicode"

	"golang.org/x/term"

	"github.com/drover/drover/internal/api"
	"github.com/drover/drover/internal/crawl"
)

func failure(coded *crawl.Error) api.Failure { return api.Failure{Error: coded} }

func printJSON[T any](w io.Writer, value T) error {
	encoded, err := api.Encode(value)
	if err != nil {
		return err
	}
	// JSON escapes the C0 controls, but not the others that a terminal obeys.
	_, err = fmt.Fprintln(w, terminalControls.ReplaceAllStringFunc(string(encoded), func(c string) string { return fmt.Sprintf(`\u%04x`, []rune(c)[0]) }))
	return err
}

var terminalControls = regexp.MustCompile(`[\x{7f}-\x{9f}]`)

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
		if unicode.IsControl(r) && r != '\n' && r != '\t' || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// printContent writes stored text unchanged, except to a terminal.
func (a *app) printContent(text string) error {
	if terminal(a.stdout) != nil {
		if text = printable(text); text != "" && !strings.HasSuffix(text, "\n") {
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
		line[i] = strings.Join(strings.Fields(printable(fmt.Sprint(cell))), " ")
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
