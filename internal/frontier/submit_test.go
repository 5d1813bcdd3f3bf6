package frontier_test

import (
	"errors"
	"testing"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/frontier"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/testing/crawltest"
)

func TestAnIdempotencyKeyGivesOneCrawl(t *testing.T) {
	f := crawltest.New(t)
	sub := crawltest.Submission("/")
	sub.IdempotencyKey = "key"
	sub.RequestDigest = []byte{1}
	if first, again := must(f.Create(t.Context(), sub)), must(f.Create(t.Context(), sub)); again.ID != first.ID {
		t.Errorf("got crawls %d and %d", first.ID, again.ID)
	}
	sub.RequestDigest = []byte{2}
	if _, err := f.Create(t.Context(), sub); !errors.Is(err, frontier.ErrKeyReused) {
		t.Errorf("other arguments: %v", err)
	}
}

func TestACopyAnswersItsSeedAtOnce(t *testing.T) {
	f := crawltest.New(t)
	ctx := t.Context()
	seed := crawltest.At("/")
	sub := crawltest.Submission("/")
	sub.Spec.Scrape = true
	sub.Copies = map[weburl.URL]store.Record{seed: must(f.Pages.Get(ctx, f.Fill(), 1)).Record}
	c := must(f.Create(ctx, sub))
	if c.State != api.StateCompleted || !must(f.Stored(ctx, c, seed)) || !must(f.HasAnswered(ctx, c.PublicID, seed.Origin())) {
		t.Errorf("%s with %+v", c.State, c.Progress)
	}
}

func TestATenantIsHeldToItsLimits(t *testing.T) {
	f := crawltest.New(t)
	ctx := t.Context()
	must(f.Tenants.CreateToken(ctx, "acme"))
	if err := f.Tenants.SetLimits(ctx, store.TenantLimits{MaxRunning: 1, MaxStoredBytes: 200}); err != nil {
		t.Fatal(err)
	}
	sub := crawltest.Submission("/")
	sub.Tenant = "acme"
	expectRefusal := func(why string) {
		t.Helper()
		_, err := f.Create(ctx, sub)
		if coded, ok := errors.AsType[*api.Error](err); !ok || coded.Code != api.CodeRateLimited {
			t.Errorf("%s: got %v", why, err)
		}
	}
	c := must(f.Create(ctx, sub))
	expectRefusal("a second running crawl")
	c, _ = site{"/": {"root", crawltest.Numbered(20)}}.run(f, c)
	if c.Progress.StoppedBy != api.StopMaxBytes || c.Progress.Stored != 1 {
		t.Errorf("%s with %+v", c.State, c.Progress)
	}
	expectRefusal("no storage left")
	if err := f.Delete(ctx, c.PublicID); err != nil {
		t.Fatal(err)
	}
	if _, err := f.Create(ctx, sub); err != nil {
		t.Errorf("after a deletion: %v", err)
	}
}
