package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/drover/drover/internal/crawl/weburl"
)

// maxSeeds is crawl_start's limit, so that a longer file is refused unread.
const maxSeeds = 10_000

// asUTF8 reads text that may begin with a byte order mark.
func asUTF8(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// readSeeds reads a URL a line. Blank lines and lines that begin with # are left out.
func (a *app) readSeeds(path string) (seeds []string, _ error) {
	source := a.stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, usageError{err}
		}
		defer file.Close()
		source = file
	}
	lines := bufio.NewScanner(asUTF8(source))
	lines.Split(scanAnyLines)
	number := 0
	for lines.Scan() {
		number++
		line := strings.TrimSpace(strings.ReplaceAll(lines.Text(), "\ufeff", ""))
		// A spreadsheet quotes a cell that holds a comma.
		if len(line) > 1 && line[0] == '"' && line[len(line)-1] == '"' {
			line = line[1 : len(line)-1]
		}
		if line == "" || line[0] == '#' {
			continue
		}
		if err := checkSeed(line); err != nil {
			return nil, usagef("%s, line %d: %w", path, number, err)
		}
		seeds = append(seeds, line)
		if len(seeds) > maxSeeds {
			return nil, usagef("%s has more than %d URLs; split it", path, maxSeeds)
		}
	}
	if err := lines.Err(); err != nil {
		return nil, usagef("%s, line %d: %w; write one URL a line", path, number+1, err)
	}
	if len(seeds) == 0 {
		return nil, usagef("%s has no URL; write one a line", path)
	}
	return seeds, nil
}

// checkSeed also refuses a heading, or a row of columns, which would pass for a host or a path.
func checkSeed(line string) error {
	u, err := weburl.ParseArgument(line)
	switch {
	case err != nil:
		return err
	case strings.Contains(line, "\t") || !strings.Contains(line, "://") && !strings.ContainsAny(line, ".:"):
		return fmt.Errorf("%q is not one URL; remove it, or begin the line with #", strings.Fields(line)[0])
	case strings.ContainsAny(u.Hostname(), ",;"):
		return fmt.Errorf("%q is not a host; write one URL a line, and nothing else", u.Hostname())
	}
	return nil
}

// scanAnyLines ends a line at LF, CRLF or a lone CR.
func scanAnyLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for i, b := range data {
		if b == '\r' && i+1 < len(data) && data[i+1] != '\n' {
			return i + 1, data[:i], nil
		} else if b == '\n' {
			break
		}
	}
	return bufio.ScanLines(data, atEOF)
}
