package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drover/drover/api"
)

// wholeLength is more than any content has. Pages are capped far below it.
const wholeLength = 1 << 40

func (a *app) read() *cobra.Command {
	return toolWith("read [REF]", "Print stored content", api.Read, func(ctx context.Context, args api.ReadArgs) error {
		// A length does not bound an outline.
		oneCall := a.json || args.Length > 0 && !args.Outline
		if args.Length == 0 {
			args.Length = wholeLength
		}
		for chunk, err := range a.connect().Chunks(ctx, args) {
			if err != nil {
				return err
			}
			if err := a.printChunk(chunk); err != nil || oneCall {
				return err
			}
		}
		return nil
	}, "ref")
}

func (a *app) printChunk(chunk api.Chunk) error {
	switch {
	case a.json:
		return printJSON(a.stdout, chunk)
	case chunk.Text != nil:
		return a.printContent(*chunk.Text)
	case chunk.Outline != nil:
		for _, h := range chunk.Outline {
			fmt.Fprintf(a.stdout, "%8d  %s %s\n", h.Offset, strings.Repeat("#", h.Level), printable(h.Heading))
		}
		return nil
	case terminal(a.stdout) != nil:
		return usagef("this is %s, which a terminal cannot show; send it to a file with >", chunk.ContentType)
	}
	_, err := a.stdout.Write(chunk.Base64)
	return err
}

func (a *app) search() *cobra.Command {
	return tool(a, a.connect(), "search QUERY", "Find the passages of stored pages that answer a question", api.Search, func(hits api.Hits) {
		for _, hit := range hits.Results {
			a.printHit(hit.Title, hit.URL, append(hit.Highlights, fmt.Sprintf("drover read %s --offset %d", hit.Ref, hit.Offset)))
		}
		if hits.IndexedPages < hits.StoredPages {
			fmt.Fprintf(a.stderr, "%d of %d pages are indexed so far.\n", hits.IndexedPages, hits.StoredPages)
		} else if len(hits.Results) == 0 {
			fmt.Fprintf(a.stderr, "None of %d pages matches.\n", hits.StoredPages)
		}
	}, "query")
}

func (a *app) printHit(title, url string, lines []string) {
	fmt.Fprintln(a.stdout, strings.TrimSpace(oneLine(title)+"\n"+oneLine(url)))
	for _, line := range lines {
		fmt.Fprintln(a.stdout, " ", oneLine(line))
	}
	fmt.Fprintln(a.stdout)
}
