package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/oneline"
	"github.com/drover/drover/internal/export"
)

const titleWidth = 60

func (a *app) pages() *cobra.Command {
	var tree bool
	command := toolWith("pages ID", "List a crawl's pages", api.Pages, func(ctx context.Context, args api.PagesArgs) error {
		t := newTable(a.stdout, "STATUS", "DEPTH", "REF", "URL", "TITLE")
		var urls []string
		done := t.Flush
		if tree {
			done = func() error { return export.Tree(a.stdout, slices.Values(urls)) }
		}
		return paged(ctx, a, api.Pages, &args, &args.Paging, done, func(list api.PageList) (string, bool) {
			for _, page := range list.Pages {
				if tree {
					urls = append(urls, page.URL)
				} else {
					t.row(statusOf(page), page.Depth, page.MarkdownRef, page.URL, remark(page))
				}
			}
			return list.NextCursor, list.HasMore && args.BeforeCursor == ""
		})
	}, "crawlId")
	command.Flags().BoolVar(&tree, "tree", false, "Show the site's shape instead.")
	return command
}

func statusOf(page api.Page) string {
	if page.Change != "" {
		return string(page.Change)
	}
	return string(page.Status)
}

// remark is a page's title, or what is wrong with it.
func remark(page api.Page) string {
	switch {
	case page.Error != nil:
		return page.Error.Error()
	case page.Warning != "":
		return "Warning: " + page.Warning
	case page.Truncated:
		return "Warning: The page is cut at a size limit."
	case page.MarkdownRef == "" && page.Title == "":
		return page.ContentType
	}
	return oneline.Shorten(page.Title, titleWidth)
}

func (a *app) urls() *cobra.Command {
	var url string
	command := toolWith("urls ID [URL]", "Explain what became of a URL, or list those with one outcome", api.URLs, func(ctx context.Context, args api.URLsArgs) error {
		if url != "" {
			args.URL = url
		}
		t := newTable(a.stdout, "OUTCOME", "URL", "LINKED FROM", "WHY")
		return paged(ctx, a, api.URLs, &args, &args.Paging, t.Flush, func(list api.URLList) (string, bool) {
			for _, fate := range list.URLs {
				t.row(fate.Outcome, fate.URL, fate.Referrer, strings.TrimPrefix(fmt.Sprintf("%s: %s", fate.Reason, fate.Detail), ": "))
			}
			return list.NextCursor, list.HasMore
		})
	}, "crawlId", "url")
	command.Flags().StringVar(&url, "url", "", "Explain this URL.")
	return command
}
