package activities

import (
	"context"
	"slices"
	"time"

	"github.com/drover/drover/internal/frontier"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/visit"
)

const (
	// A batch is committed early at batchPages, and cut at batchLinks or batchBytes,
	// which bounds a transaction's memory, and how long it holds the crawl's lock.
	batchPages = 256
	batchLinks = 60_000
	batchBytes = 16 << 20
	// listingLinks of a sitemap go into one transaction. Unlike those of pages, most are new.
	listingLinks = 20_000
)

// takeBatch returns the results for one transaction, and the outcomes that it uses up.
func (l *lane) takeBatch() (results []frontier.Result, taken []*visit.Outcome) {
	var links, bytes int64
	for _, outcome := range l.batch {
		if links >= batchLinks || bytes >= batchBytes {
			break
		}
		if len(outcome.Links) > listingLinks && outcome.Listed {
			results = append(results, outcome.CutLinks(listingLinks))
			break
		}
		results = append(results, outcome.Result)
		taken = append(taken, outcome)
		links += int64(len(outcome.Links) + len(outcome.Listings))
		bytes += outcome.Memory.Size()
	}
	l.batch = slices.Clone(l.batch[len(taken):])
	return results, taken
}

// commit sends a request. If Postgres rejects it, the pages go in one by one, so
// that only the one at fault fails.
func (l *lane) commit(ctx context.Context, request frontier.CommitRequest) (frontier.CommitResult, error) {
	config, began := l.activities.config, time.Now()
	reply, err := l.lease.CommitAndClaim(ctx, request)
	if store.IsRejected(err) && len(request.Results) > 0 {
		for _, result := range request.Results {
			_, err = l.lease.CommitAndClaim(ctx, frontier.CommitRequest{Results: []frontier.Result{result}})
			if store.IsRejected(err) {
				config.Log.Error("the database rejected a page", "crawl", l.crawl.PublicID, "error", err)
				failed := visit.Unreadable(result.Claim, "the database rejected this page; the worker's log has the cause")
				_, err = l.lease.CommitAndClaim(ctx, frontier.CommitRequest{Results: []frontier.Result{failed}})
			}
			if err != nil {
				return reply, err
			}
		}
		reply, err = l.lease.CommitAndClaim(ctx, frontier.CommitRequest{ListHosts: true, Close: request.Close})
	}
	if err != nil {
		return reply, err
	}
	l.clock.renewed(began)
	config.Metrics.CommitSeconds.Observe(time.Since(began).Seconds())
	for _, result := range request.Results {
		l.committedBytes.Add(result.Bytes)
		config.Metrics.Bytes.Add(float64(result.Bytes))
		if result.Record != nil {
			l.pages.Add(1)
			l.activities.pages.Add(1)
			config.Metrics.Pages.WithLabelValues(string(result.Record.Page.Status)).Inc()
		}
	}
	return reply, nil
}
