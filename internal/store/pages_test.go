package store_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/store/pg"
	"github.com/drover/drover/internal/testing/crawltest"
)

func must[T any](value T, err error) T { return crawltest.Must(value, err) }

func TestAFilteredListIsTheWholeListFiltered(t *testing.T) {
	f := crawltest.New(t)
	long := "/" + strings.Repeat("x", 300)
	c := f.Fill(append(crawltest.Numbered(2*store.BlockRows+store.FewRows), long+"a", long+"b")...)
	all := must(f.Pages.List(t.Context(), c, store.PageFilter{Limit: 1 << 20}))
	rapid.Check(t, func(t *rapid.T) {
		filter := store.PageFilter{Gap: rapid.Int64Range(0, c.LastSeq).Draw(t, "gap"), Backward: rapid.Bool().Draw(t, "backward"), Limit: rapid.IntRange(1, 30).Draw(t, "limit"),
			URLPrefix: crawltest.At(rapid.SampledFrom([]string{"/", "/1/", "/2/59", "/0/3", "/1/4000", "/none", long + "b", "/_", "/%25"}).Draw(t, "prefix")).String()}
		want := slices.DeleteFunc(slices.Clone(all), func(row store.Row) bool {
			return !strings.HasPrefix(row.Record.Page.URL, filter.URLPrefix) || (row.Seq <= filter.Gap) != filter.Backward
		})
		if filter.Backward {
			slices.Reverse(want)
		}
		seq := func(row store.Row) int64 { return row.Seq }
		if got := must(f.Pages.List(context.Background(), c, filter)); !slices.Equal(pg.Column(got, seq), pg.Column(want[:min(len(want), filter.Limit)], seq)) {
			t.Fatalf("got %v", pg.Column(got, seq))
		}
		if got := must(f.Pages.Any(context.Background(), c, filter)); got != (len(want) > 0) {
			t.Fatalf("HasPages is %v", got)
		}
	})
}

func TestAnyChunkReadsAsThatPartOfTheText(t *testing.T) {
	f := crawltest.New(t)
	text := []rune(strings.Repeat("aé日🐑b", store.PartLength/2))
	l := f.Lane(f.Start(1))
	result := crawltest.Page(f.Commit(l, 1).Claims[0], string(text))
	result.Record.Contents = append(result.Record.Contents, store.NewContent(api.FormatRawData, []byte(string(text)), true))
	f.Commit(l, 0, result)
	rapid.Check(t, func(t *rapid.T) {
		offset := max(0, rapid.IntRange(0, 2).Draw(t, "part")*store.PartLength+rapid.IntRange(-3, 3).Draw(t, "shift"))
		length := rapid.SampledFrom([]int{1, 5, store.PartLength, 9 * store.PartLength}).Draw(t, "length")
		for i, want := range []string{string(text[offset:min(len(text), offset+length)]), string(text)[offset:min(len(string(text)), offset+length)]} {
			if got := must(f.Blobs.Read(context.Background(), result.Record.Contents[i], offset, length)); string(got) != want {
				t.Fatalf("content %d: got %d bytes, want %d", i, len(got), len(want))
			}
		}
	})
}
