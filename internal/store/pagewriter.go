package store

import (
	"context"
	"encoding/json"

	"github.com/drover/drover/api"

	"github.com/jackc/pgx/v5"

	"github.com/drover/drover/internal/crawl"
)

// pageWriter turns results into page rows.
type pageWriter struct {
	*frontier
	blobs *blobWriter
	rows  [][]any
}

// conclude applies one result to the URL that was claimed.
func (w *pageWriter) conclude(ctx context.Context, r *Result) error {
	w.Progress.Bytes += r.Bytes
	if r.advances() {
		w.Progress.Advanced = w.Clock
	}
	for _, link := range r.LongLinks {
		if key := textKey(link); w.entries[key] == nil && w.Spec.FollowsLinks() {
			w.add(&entry{key: key, kind: Link, url: link, depth: r.linkDepth(), referrer: r.page().String(),
				outcome: api.OutcomeSkipped, skip: crawl.Skip{Reason: api.ReasonTooLong, Detail: "longer than 4,096 bytes"}})
		}
	}
	e := w.entries[r.Claim.Key]
	switch {
	case e.outcome != api.OutcomeRemaining:
		// A redirect from another URL reached this page first.
	case r.Record != nil && !w.blobs.has(r.Record.Contents):
		// The next request must not be conditional. The write moves the row.
		return w.tx.QueryRow(ctx, `UPDATE urls SET baseline = (baseline::jsonb - 'etag' - 'lastModified')::json
			WHERE ctid = $1 RETURNING ctid`, e.tid).Scan(&e.tid)
	case r.Record != nil:
		return w.append(ctx, r, w.land(r, e))
	case r.ListingError != "":
		w.Progress.SitemapError = crawl.SitemapError(r.Claim.URL, r.ListingError)
		w.decide(e, listed, crawl.Skip{Reason: listingFailed, Detail: r.ListingError})
	case r.Listed:
		w.decide(e, listed, crawl.Skip{})
	case r.Skip.Reason != "":
		w.decide(e, api.OutcomeSkipped, r.Skip)
	case r.RetryIn > 0:
		w.edit(e, func() { e.tries, e.notBefore = e.tries+1, w.Now.Add(r.RetryIn) })
	}
	return nil
}

// land returns the URL that owns a result's row, or nil if that page has one.
func (w *pageWriter) land(r *Result, claimed *entry) *entry {
	if !r.redirected() {
		return claimed
	}
	key := KeyOf(w.Spec.Rules, r.Final)
	if key == claimed.key {
		return claimed
	}
	w.decide(claimed, api.OutcomeSkipped, crawl.Skip{Reason: api.ReasonRedirect, Detail: r.Final.String()})
	final := w.entries[key]
	if final == nil {
		return w.add(&entry{key: key, kind: claimed.kind, depth: claimed.depth, rank: claimed.rank,
			host: r.Final.HostPort(), url: r.Final.String(), referrer: r.Claim.URL.String(), outcome: api.OutcomeRemaining})
	}
	if final.outcome == api.OutcomeStored || final.outcome == api.OutcomeFailed {
		return nil
	}
	w.edit(final, func() {
		final.depth = min(final.depth, claimed.depth)
		if final.kind != Seed {
			final.kind = claimed.kind
		}
	})
	return final
}

func (w *pageWriter) append(ctx context.Context, r *Result, e *entry) (err error) {
	if e == nil {
		return nil
	}
	record, p := *r.Record, &w.Progress
	page := &record.Page
	w.decide(e, page.Status, crawl.Skip{})
	w.LastSeq++
	page.Depth, page.DuplicateOf = e.depth, ""
	page.Change, err = w.compare(ctx, r, e)
	if err != nil {
		return err
	}
	var markdownHash []byte
	for _, content := range record.Contents {
		first := w.blobs.use(content, w.LastSeq, page.URL)
		if content.Format == api.FormatMarkdown && content.Length > 0 {
			markdownHash = content.Hash
			if first != page.URL {
				page.DuplicateOf = first
			}
		}
	}
	p.LastPage, p.DownSince = w.Clock, nil
	if page.Warning != "" {
		p.Warnings++
		if p.Warning == "" {
			p.Warning = page.Warning
			p.WarningCode = page.WarningCode
		}
	}
	countProblems(p, record)
	if e.kind == Seed && p.Error == nil {
		p.Error = page.Error
	}
	var change *api.Change
	if page.Change != "" {
		change = &page.Change
		count(&p.Changes, page.Change, 1)
	}
	var requested *Key
	if e.key != r.Claim.Key {
		requested = &r.Claim.Key
	}
	encoded, err := json.Marshal(record)
	w.rows = append(w.rows, []any{w.ID, w.LastSeq, e.key, requested, markdownHash, string(page.Status), (*string)(change), page.URL, encoded})
	return err
}

func countProblems(p *crawl.Progress, record Record) {
	// A link to a page that the site does not have leaves nothing missing.
	if page := record.Page; page.Error != nil && !page.IsGone() {
		count(&p.ProblemCounts, page.Error.Code, 1)
	}
	if record.Page.Truncated {
		count(&p.ProblemCounts, api.CodeTruncated, 1)
	}
	if record.MoreLinks {
		count(&p.ProblemCounts, api.CodeTooManyLinks, 1)
	}
}

// compare says how a row differs from the last stored one, if this is a refresh.
func (w *pageWriter) compare(ctx context.Context, r *Result, e *entry) (api.Change, error) {
	if !w.PreviousID.Valid {
		return "", nil
	}
	baseline, page := r.Claim.Baseline, r.Record.Page
	if e.key != r.Claim.Key {
		baseline = nil
		if e.tid.Valid {
			if err := w.tx.QueryRow(ctx, `SELECT baseline FROM urls WHERE ctid = $1`, e.tid).Scan(&baseline); err != nil {
				return "", err
			}
		}
	}
	switch {
	case page.Status == api.OutcomeFailed && page.IsGone() && baseline != nil:
		return api.ChangeRemoved, nil
	case page.Status == api.OutcomeFailed:
		return "", nil
	case baseline == nil:
		return api.ChangeAdded, nil
	case baseline.essence() == r.Record.essence():
		return api.ChangeUnchanged, nil
	}
	return api.ChangeChanged, nil
}

// essence is what a refresh compares: the Markdown, or failing that whatever was kept.
func (r Record) essence() string {
	if markdown, ok := r.Content(api.FormatMarkdown); ok {
		return string(markdown.Hash)
	}
	if len(r.Contents) > 0 {
		return string(r.Contents[0].Hash)
	}
	return r.ETag + "\n" + r.LastModified
}

func (w *pageWriter) flushAll(ctx context.Context) error {
	if err := inOrder(ctx, w.flush, w.blobs.flush); err != nil || len(w.rows) == 0 {
		return err
	}
	_, err := w.tx.CopyFrom(ctx, pgx.Identifier{"pages"},
		[]string{"crawl_id", "seq", "key", "requested_key", "markdown_hash", "status", "change", "url", "record"}, pgx.CopyFromRows(w.rows))
	return err
}
