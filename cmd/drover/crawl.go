package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/drover/drover/internal/api"
	"github.com/drover/drover/internal/weburl"
)

// maxSeeds is crawl_start's limit, so that a longer file is refused unread.
const maxSeeds = 10_000

func (a *app) crawl() *cobra.Command {
	command := &cobra.Command{Use: "crawl URL...", Short: "Crawl a site",
		Long: "Crawl a site into Markdown. The crawl runs in the server, and outlives this command. Ctrl-C stops it, and `drover resume` goes on."}
	w := a.waiter(command)
	urlsFile := command.Flags().String("urls-file", "", "Read seeds from this file, one a line; - is standard input.")
	flags := flagsFor(command, api.Start, "url", "urls")
	command.RunE = func(command *cobra.Command, seeds []string) error {
		if *urlsFile != "" {
			listed, err := a.readSeeds(*urlsFile)
			if err != nil {
				return err
			}
			seeds = append(seeds, listed...)
		}
		if len(seeds) == 0 {
			return usagef("give a URL, or --urls-file")
		}
		setURLs(flags.top, seeds)
		args, err := flags.decode()
		if err != nil {
			return err
		}
		return w.run(command.Context(), func(ctx context.Context) (api.Status, error) { return api.Start.Call(ctx, w.server, args) })
	}
	return command
}

func setURLs(args object, urls []string) {
	if len(urls) == 1 {
		set(args, "url", urls[0])
	} else {
		set(args, "urls", urls)
	}
}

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
		if seeds = append(seeds, line); len(seeds) > maxSeeds {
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

func (a *app) resume() *cobra.Command {
	return waitedTool(a, "resume ID", "Continue a crawl that is not running", api.Resume)
}

func (a *app) refresh() *cobra.Command {
	return waitedTool(a, "refresh ID", "Revisit a crawl's pages, and mark what changed", api.Refresh)
}

func waitedTool[A any](a *app, use, short string, op api.Op[A, api.Status]) *cobra.Command {
	var w *waiter
	command := toolWith(use, short, op, func(ctx context.Context, args A) error {
		return w.run(ctx, func(ctx context.Context) (api.Status, error) { return op.Call(ctx, w.server, args) })
	}, "crawlId")
	w = a.waiter(command)
	return command
}
