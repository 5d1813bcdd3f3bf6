package service

import (
	"context"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/drover/drover/api"

	"github.com/drover/drover/internal/crawl/oneline"
	"github.com/drover/drover/internal/export"
	"github.com/drover/drover/internal/store"
)

const (
	// An export holds at most exportRows rows at once, and about exportSize of their content.
	exportRows = 500
	exportSize = 2 << 20
)

// Export checks a request, and returns the function that streams the rows which
// the crawl has now. Unlike a call, that has no time limit.
func (t Tenant) Export(ctx context.Context, crawlID, format string) (func(io.Writer) error, error) {
	if !slices.Contains(export.Formats, format) {
		return nil, invalid("format cannot be %q; use one of: %s", oneline.Shorten(format, 40), strings.Join(export.Formats, ", "))
	}
	c, err := t.find(ctx, crawlID)
	if err != nil {
		return nil, t.explain(ctx, "export", err)
	}
	needs := map[string]api.Format{"warc": api.FormatRawData, "markdown": api.FormatMarkdown, "llms-txt": api.FormatMarkdown}
	if need, ok := needs[format]; ok && !c.Spec.Wants(need) {
		return nil, invalid("%s is made from %s, which this crawl did not store; crawl again with that among its formats", format, need)
	}
	return func(w io.Writer) error {
		return export.Write(w, format, c.URL, func(need export.Need) iter.Seq2[export.Record, error] {
			return func(yield func(export.Record, error) bool) {
				if err := t.eachRecord(ctx, c, need, func(r export.Record) bool { return yield(r, nil) }); err != nil {
					yield(export.Record{}, err)
				}
			}
		})
	}, nil
}

func (t Tenant) eachRecord(ctx context.Context, c *store.Crawl, need export.Need, visit func(export.Record) bool) error {
	for gap := int64(0); ; {
		rows, err := t.Store.Pages.List(ctx, c, store.PageFilter{Gap: gap, Limit: exportRows})
		if err != nil {
			return err
		}
		if len(rows) == 0 {
			// A crawl deleted meanwhile must not pass for one that was exported whole.
			_, err := t.Store.Crawls.Get(ctx, c.Tenant, c.PublicID)
			return err
		}
		for gap = rows[len(rows)-1].Seq; len(rows) > 0; {
			records, err := t.records(ctx, c, rows, need)
			if err != nil || slices.ContainsFunc(records, func(r export.Record) bool { return !visit(r) }) {
				return err
			}
			rows = rows[len(records):]
		}
	}
}

// records reads the content of the first rows, as many as make up exportSize.
func (t Tenant) records(ctx context.Context, c *store.Crawl, rows []store.Row, need export.Need) ([]export.Record, error) {
	records := make([]export.Record, len(rows))
	var contents []store.Content
	var targets []*[]byte
	size := 0
	want := func(row store.Row, format api.Format, needed bool, target *[]byte) {
		if content, ok := row.Record.Content(format); ok && needed {
			contents, targets, size = append(contents, content), append(targets, target), size+content.Length
		}
	}
	n := 0
	for ; n < len(rows) && size < exportSize; n++ {
		records[n].Page = pageOf(c.PublicID, rows[n])
		want(rows[n], api.FormatMarkdown, need.Markdown, &records[n].Markdown)
		want(rows[n], api.FormatRawData, need.Raw, &records[n].Raw)
	}
	t.memory.Release() // that of the records before these
	var data [][]byte
	err := t.compute(ctx, store.ReadMemory(size), func() (err error) {
		data, err = t.Store.Blobs.ReadAll(ctx, contents)
		return err
	})
	for i := range data {
		*targets[i] = data[i]
	}
	return records[:n], err
}
