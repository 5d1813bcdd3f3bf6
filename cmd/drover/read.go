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
		if args.Length == 0 {
			args.Length = wholeLength
		}
		chunk, err := api.Read.Call(ctx, a.connect(), args)
		switch {
		case err != nil:
			return err
		case a.json:
			return printJSON(a.stdout, chunk)
		case chunk.Text != nil:
			return a.printContent(*chunk.Text)
		case args.Outline:
			return a.printOutline(ctx, args, chunk)
		case terminal(a.stdout) != nil:
			return usagef("this is %s, which a terminal cannot show; send it to a file with >", chunk.ContentType)
		}
		_, err = a.stdout.Write(chunk.Base64)
		return err
	}, "ref")
}

// printOutline prints chunk's headings, and reads those that follow.
func (a *app) printOutline(ctx context.Context, args api.ReadArgs, chunk api.Chunk) (err error) {
	for server := a.connect(); err == nil; chunk, err = api.Read.Call(ctx, server, args) {
		for _, h := range chunk.Outline {
			fmt.Fprintf(a.stdout, "%8d  %s %s\n", h.Offset, strings.Repeat("#", h.Level), printable(h.Heading))
		}
		if chunk.NextOffset == nil {
			return nil
		}
		args.Offset = *chunk.NextOffset
	}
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

func (a *app) scrape() *cobra.Command {
	command := &cobra.Command{Use: "scrape URL...", Short: "Print pages as Markdown", Args: cobra.MinimumNArgs(1)}
	flags := flagsFor(command, api.Scrape, "url", "urls")
	command.RunE = func(command *cobra.Command, urls []string) error {
		setURLs(flags.top, urls)
		args, err := flags.decode()
		if err != nil {
			return err
		}
		whole := args.MaxCharacters == 0 && args.Query == ""
		if whole {
			args.MaxCharacters = wholeLength
		}
		server := a.connectToFetch()
		scraped, err := api.Scrape.Call(command.Context(), server, args)
		if err == nil && whole {
			err = completeTexts(command.Context(), server, scraped.Pages)
		}
		if err != nil {
			return err
		}
		if err := show(a, scraped, a.printScraped); err != nil {
			return err
		}
		// Running out of time is a failure, unless the caller chose not to wait.
		if scraped.State == api.StateFailed || scraped.State == api.StateRunning && args.WaitSeconds == nil {
			return errReported
		}
		return nil
	}
	return command
}

// completeTexts reads the rest of each page that one answer had no room for.
func completeTexts(ctx context.Context, server api.Caller, pages []api.ScrapedPage) error {
	for i := range pages {
		page := &pages[i]
		if page.NextOffset == nil {
			continue
		}
		rest, err := api.Read.Call(ctx, server, api.ReadArgs{Ref: textRef(page.Refs), Offset: *page.NextOffset, Length: wholeLength})
		if err != nil {
			return err
		}
		page.Text, page.NextOffset = new(*page.Text+*rest.Text), nil
	}
	return nil
}

// textRef names the format that a scrape gives as a page's text.
func textRef(refs api.Refs) string {
	for format, ref := range refs.AllRefs() {
		if !format.IsBinary() {
			return ref
		}
	}
	return ""
}

func (a *app) printScraped(scraped api.Scraped) {
	for _, page := range scraped.Pages {
		text := strings.Join(page.Highlights, "\n\n")
		if page.Text != nil {
			text = *page.Text
		}
		if page.Error != nil || page.Warning != "" || page.Truncated || page.Text == nil && page.Highlights == nil {
			fmt.Fprintln(a.stderr, printable(page.URL+": "+remark(page.Page)))
		}
		for format, ref := range page.AllRefs() {
			if !format.IsConverted() {
				fmt.Fprintf(a.stderr, "For the %s: drover read %s\n", format, ref)
			}
		}
		if text != "" && len(scraped.Pages) > 1 {
			// A page must not be able to write the line that begins another.
			text = strings.ReplaceAll(text, "<!-- http", `<\!-- http`)
			text = "<!-- " + page.URL + " -->\n\n" + text + "\n"
		}
		if text != "" && !strings.HasSuffix(text, "\n") {
			text += "\n"
		}
		_ = a.printContent(text) // as with every line here, a closed pipe ends the process
	}
	if scraped.State == api.StateRunning {
		fmt.Fprintf(a.stderr, "The scrape goes on: drover status %s\n", scraped.CrawlID)
	}
}
