package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/drover/drover/api"
)

func (a *app) status() *cobra.Command {
	return tool(a, a.connect(), "status ID", "Show where a crawl stands", api.GetStatus, a.printStatus, "crawlId")
}

func (a *app) stop() *cobra.Command {
	return tool(a, a.connect(), "stop ID", "Stop a crawl; it can be resumed", api.Stop, a.printStatus, "crawlId")
}

func (a *app) delete() *cobra.Command {
	return tool(a, a.connect(), "delete ID", "Delete a crawl and its pages", api.Delete, func(api.Deleted) { fmt.Fprintln(a.stdout, "Deleted.") }, "crawlId")
}

func (a *app) list() *cobra.Command {
	return toolWith("list", "List crawls, newest first", api.List, func(ctx context.Context, args api.ListArgs) error {
		t := newTable(a.stdout, "ID", "STATE", "STORED", "FAILED", "STARTED", "URL")
		return paged(ctx, a, api.List, &args, &args.Paging, t.Flush, func(list api.CrawlList) (string, bool) {
			for _, s := range list.Crawls {
				t.row(s.CrawlID, stateOf(s), s.Counts.Stored, s.Counts.Failed, humanize.Time(s.CreatedAt), s.URL, notes(s))
			}
			return list.NextCursor, list.HasMore
		})
	})
}

func stateOf(s api.Status) string {
	if s.StoppedBy != "" {
		return fmt.Sprintf("%s (%s)", s.State, s.StoppedBy)
	}
	return string(s.State)
}

func notes(s api.Status) string {
	var notes []string
	for _, note := range [][2]string{{"tenant ", s.Tenant}, {"every ", s.Every}} {
		if note[1] != "" {
			notes = append(notes, note[0]+note[1])
		}
	}
	return strings.Join(notes, ", ")
}

// paged prints a list. A person who gives no limit is shown all of it; --json is one call.
func paged[A, R any](ctx context.Context, a *app, op api.Op[A, R], args *A, paging *api.Paging, done func() error, rows func(R) (cursor string, more bool)) error {
	server, all := a.connect(), paging.Limit == 0 && !a.json
	if all {
		paging.Limit = 100
	}
	for {
		list, err := op.Call(ctx, server, *args)
		if err != nil {
			return err
		}
		if a.json {
			return printJSON(a.stdout, list)
		}
		cursor, more := rows(list)
		paging.AfterCursor = cursor
		if more && all {
			continue
		}
		if more {
			defer fmt.Fprintln(a.stderr, "For more: --after-cursor", cursor)
		}
		return done()
	}
}

func (a *app) printStatus(s api.Status) {
	t := newTable(a.stdout)
	defer t.Flush()
	line := func(label, text string) {
		if text != "" {
			t.row(label, text)
		}
	}
	line("Crawl", s.CrawlID)
	line("URL", s.URL)
	line("State", stateOf(s))
	line("Waiting on", s.WaitingOn)
	if s.Error != nil {
		line("Error", s.Error.Error())
	}
	line("Scope", strings.Join(s.Scope.Roots, ", "))
	line("Pages", fmt.Sprintf("%d stored, %d failed, %d remaining", s.Counts.Stored, s.Counts.Failed, s.Counts.Remaining))
	line("Skipped", counts(s.SkippedBy))
	line("Changes", counts(s.Changes))
	line("Fetched", fmt.Sprintf("%s in %v", humanize.IBytes(uint64(s.Bytes)), seconds(s.ElapsedSeconds)))
	line("Every", s.Every)
	line("Latest", s.LatestCrawlID)
	for _, problem := range s.Problems {
		line("Problem", describeProblem(problem))
	}
	line("Warning", s.Warning)
	line("Next", nextStep(s))
}

func describeProblem(p api.Problem) string {
	return fmt.Sprintf("%s (%d): %s", p.Code, p.Count, p.Message)
}

// nextStep is the hint, as a command where it can be one.
func nextStep(s api.Status) string {
	raised := map[api.StopCause]int64{api.StopMaxPages: s.Bounds.MaxPages * 10, api.StopMaxBytes: s.Bounds.MaxBytes * 10, api.StopMaxSeconds: s.Bounds.MaxSeconds * 10}
	if s.Bounds.MaxDepth != nil {
		raised[api.StopMaxDepth] = int64(*s.Bounds.MaxDepth) + 1
	}
	if total, ok := raised[s.StoppedBy]; ok && strings.Contains(s.Hint, string(s.StoppedBy)) {
		return fmt.Sprintf("drover resume %s --%s %d", s.CrawlID, kebab(string(s.StoppedBy)), total)
	}
	return inCommands(s.Hint)
}

func counts[K ~string](byKey map[K]int64) string {
	var parts []string
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		parts = append(parts, fmt.Sprintf("%d %s", byKey[key], key))
	}
	return strings.Join(parts, ", ")
}
