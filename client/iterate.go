package client

import (
	"context"
	"iter"
	"time"

	"github.com/drover/drover/api"
)

const (
	// longestList is the most that one call of a list returns.
	longestList = 100
	// wholeChunk is how much ReadAll asks for at once.
	wholeChunk = 1 << 20
	// longestWait, in seconds, stays under the time that proxies commonly allow an answer.
	longestWait = 25
	// ratePause is the server's Retry-After for a tenant that calls too often.
	ratePause = time.Second
	rateTries = 30
)

// Wait returns a crawl's status once it is no longer running. The crawl goes on if ctx ends first.
func (o Operations) Wait(ctx context.Context, crawlID string) (api.Status, error) {
	for {
		status, err := paced(ctx, o.Status, api.StatusArgs{CrawlID: crawlID, WaitSeconds: longestWait})
		if err != nil || status.State != api.StateRunning {
			return status, err
		}
	}
}

// AllPages yields the pages that a crawl has now, in the order they were stored, from
// args.AfterCursor on. args.Limit is the size of each call. An error is the last thing yielded.
func (o Operations) AllPages(ctx context.Context, args api.PagesArgs) iter.Seq2[api.Page, error] {
	return list(args.Paging, func(paging api.Paging) (part[api.Page], error) {
		result, err := paced(ctx, o.Pages, withPaging(args, paging))
		return part[api.Page]{result.Pages, result.NextCursor, result.HasMore}, err
	})
}

// FollowPages is AllPages, but waits for further pages until the crawl has ended.
func (o Operations) FollowPages(ctx context.Context, args api.PagesArgs) iter.Seq2[api.Page, error] {
	return list(args.Paging, func(paging api.Paging) (part[api.Page], error) {
		result, err := paced(ctx, o.Pages, withPaging(args, paging))
		running := result.State == api.StateRunning
		if err == nil && running && len(result.Pages) == 0 {
			// This returns early if the crawl ends.
			_, err = paced(ctx, o.Status, api.StatusArgs{CrawlID: args.CrawlID, WaitSeconds: 1})
		}
		return part[api.Page]{result.Pages, result.NextCursor, result.HasMore || running}, err
	})
}

func withPaging(args api.PagesArgs, paging api.Paging) api.PagesArgs {
	args.Paging = paging
	return args
}

// AllURLs yields a crawl's URLs that have args.Outcome.
func (o Operations) AllURLs(ctx context.Context, args api.URLsArgs) iter.Seq2[api.URLStatus, error] {
	return list(args.Paging, func(paging api.Paging) (part[api.URLStatus], error) {
		next := args
		next.Paging = paging
		result, err := paced(ctx, o.URLs, next)
		return part[api.URLStatus]{result.URLs, result.NextCursor, result.HasMore}, err
	})
}

// AllCrawls yields the tenant's crawls, newest first.
func (o Operations) AllCrawls(ctx context.Context, args api.ListArgs) iter.Seq2[api.Status, error] {
	return list(args.Paging, func(paging api.Paging) (part[api.Status], error) {
		next := args
		next.Paging = paging
		result, err := paced(ctx, o.List, next)
		return part[api.Status]{result.Crawls, result.NextCursor, result.HasMore}, err
	})
}

// Chunks yields content, a section or an outline from args.Offset to its end, args.Length at a time.
func (o Operations) Chunks(ctx context.Context, args api.ReadArgs) iter.Seq2[api.Chunk, error] {
	return func(yield func(api.Chunk, error) bool) {
		next := args
		for {
			chunk, err := paced(ctx, o.Read, next)
			if !yield(chunk, err) || err != nil || chunk.NextOffset == nil {
				return
			}
			next.Offset = *chunk.NextOffset
		}
	}
}

// ReadAll returns all the content that a ref names: UTF-8 text, or the bytes of a binary format.
func (o Operations) ReadAll(ctx context.Context, ref string) ([]byte, error) {
	content := []byte{}
	for chunk, err := range o.Chunks(ctx, api.ReadArgs{Ref: ref, Length: wholeChunk}) {
		if err != nil {
			return nil, err
		}
		if chunk.Text != nil {
			content = append(content, *chunk.Text...)
		}
		content = append(content, chunk.Base64...)
	}
	return content, nil
}

// part is what one call of a list returns.
type part[T any] struct {
	items  []T
	cursor string
	more   bool
}

func list[T any](first api.Paging, read func(api.Paging) (part[T], error)) iter.Seq2[T, error] {
	if first.Limit == 0 {
		first.Limit = longestList
	}
	return func(yield func(T, error) bool) {
		paging := first
		for {
			got, err := read(paging)
			if err != nil {
				var none T
				yield(none, err)
				return
			}
			for _, item := range got.items {
				if !yield(item, nil) {
					return
				}
			}
			if !got.more {
				return
			}
			paging.AfterCursor = got.cursor
		}
	}
}

// paced repeats a read that the tenant's rate limit refused, since a long list can outrun it.
func paced[A, R any](ctx context.Context, call func(context.Context, A) (R, error), args A) (R, error) {
	for try := 1; ; try++ {
		result, err := call(ctx, args)
		if api.CodeOf(err) != api.CodeRateLimited || try == rateTries {
			return result, err
		}
		select {
		case <-time.After(ratePause):
		case <-ctx.Done():
			return result, ctx.Err()
		}
	}
}
