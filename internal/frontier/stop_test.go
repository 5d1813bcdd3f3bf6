package frontier_test

import (
	"errors"
	"testing"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/frontier"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/testing/crawltest"
)

func TestAStopLetsALaneCommitWhatItHolds(t *testing.T) {
	f := crawltest.New(t)
	c := f.Start(10)
	l := f.Lane(c)
	claim := f.Commit(l, 1).Claims[0]
	if err := errors.Join(f.Stop(t.Context(), c.PublicID, c.Run+1, true), f.Stop(t.Context(), c.PublicID, c.Run, false)); err != nil {
		t.Fatal(err)
	}
	reply := f.Commit(l, 1, crawltest.Page(claim, "root", "/next"))
	if p := reply.Crawl.Progress; len(reply.Claims) != 0 || p.StoppedBy != api.StopRequest || p.Stored != 1 || p.Remaining != 1 {
		t.Errorf("%s with %+v", reply.Crawl.State, p)
	}
}

func TestALaneThatOutstaysAStopOrADeletionIsFenced(t *testing.T) {
	f := crawltest.New(t)
	for name, end := range map[string]func(*store.Crawl) error{
		"stop":   func(c *store.Crawl) error { return f.StopAndWait(t.Context(), c.PublicID, c.Run) },
		"delete": func(c *store.Crawl) error { return f.Delete(t.Context(), c.PublicID) },
	} {
		c := f.Start(10)
		l := f.Lane(c)
		late := crawltest.Page(f.Commit(l, 1).Claims[0], "late")
		if err := end(c); err != nil {
			t.Fatal(err)
		}
		if _, err := l.CommitAndClaim(t.Context(), frontier.CommitRequest{Results: []frontier.Result{late}}); !errors.Is(err, frontier.ErrFenced) {
			t.Errorf("after a %s: %v", name, err)
		}
	}
}
