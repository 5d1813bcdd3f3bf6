package reconcile

import (
	"context"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/store"
)

func TestWorkflows(t *testing.T) {
	onOneTemporal(t, map[string]func(*fixture){
		"a run is launched once, even if its caller hangs up": func(f *fixture) {
			c := f.submit(true)
			stale := f.reload(c)
			hungUp, cancel := context.WithCancel(f.Context())
			cancel()
			f.reconciler.Launch(hungUp, c)
			crawl := f.execution(crawlWorkflowID(c))
			webhook := f.execution(webhookWorkflowID(c))
			equal(f, "started", crawl != "" && webhook != "" && f.reload(c).Launched, true)

			f.reconciler.Launch(f.Context(), stale)
			f.soundRound()
			equal(f, "the crawl's workflow", f.execution(crawlWorkflowID(c)), crawl)
			equal(f, "the webhook's", f.execution(webhookWorkflowID(c)), webhook)
			equal(f, "state", f.reload(c).State, api.StateRunning)
			equal(f, "log", f.log.String(), "")
		},
		"a launch that Temporal missed is made by a later round": func(f *fixture) {
			c := f.submit(true)
			f.temporal.failures.Store(2)
			f.reconciler.Launch(f.Context(), c)
			equal(f, "launched in the outage", f.reload(c).Launched, false)
			equal(f, "warnings", strings.Count(f.log.String(), "has not started yet"), 2)

			f.soundRound()
			equal(f, "launched", f.reload(c).Launched, true)
			equal(f, "running", f.execution(crawlWorkflowID(c)) != "" && f.execution(webhookWorkflowID(c)) != "", true)
		},
		"a crawl whose workflow is terminated or lost is stopped": func(f *fixture) {
			sound := f.launched()
			terminated := f.launched()
			f.check(f.temporal.TerminateWorkflow(f.Context(), crawlWorkflowID(terminated), "", ""))
			lost := f.submit(false)
			f.check(f.reconciler.CrawlStore.MarkLaunched(f.Context(), lost))

			f.soundRound()
			equal(f, "the sound one", f.reload(sound).State, api.StateRunning)
			equal(f, "the terminated one", f.reload(terminated).State, api.StateStopped)
			equal(f, "the lost one", f.reload(lost).State, api.StateStopped)
			equal(f, "a webhook's workflow without a webhook", f.execution(webhookWorkflowID(sound)), "")
		},
		"an outage is not taken for a lost workflow": func(f *fixture) {
			c := f.submit(true)
			f.reconciler.Launch(f.Context(), c)
			f.temporal.failures.Store(3)
			crawls, webhooks := f.round()
			equal(f, "unavailable", IsUnavailable(crawls) && IsUnavailable(webhooks) && IsUnavailable(f.reconciler.Ping(f.Context())), true)
			equal(f, "state", f.reload(c).State, api.StateRunning)
			f.check(f.reconciler.Ping(f.Context()))
		},
		"a terminated webhook is started again": func(f *fixture) {
			c := f.submit(true)
			f.reconciler.Launch(f.Context(), c)
			f.check(f.temporal.TerminateWorkflow(f.Context(), webhookWorkflowID(c), "", ""))
			f.soundRound()
			equal(f, "running", f.execution(webhookWorkflowID(c)) != "", true)
		},
		"a crawl is woken when it loses a lane": func(f *fixture) {
			f.exec(`INSERT INTO processes VALUES ('worker', true, '{}', '{}', 'infinity')`)
			c := f.launched()
			f.exec(`INSERT INTO lanes (crawl_id, worker, claims_until, expires_at) SELECT id, 'worker', now(), now() + interval '1 hour' FROM crawls`)
			f.soundRound()
			equal(f, "wakes with a live lane", f.wakes(c), 0)
			f.exec(`UPDATE lanes SET expires_at = now()`)
			f.soundRound()
			equal(f, "wakes with a lost one", f.wakes(c), 1)
		},
		"a stall is logged when it begins": func(f *fixture) {
			f.launched()
			report := f.reconciler.StallReporter()
			f.exec(`UPDATE clock SET seconds = seconds + 60`)
			f.check(report(f.Context()))
			f.check(report(f.Context()))
			equal(f, "without a worker", strings.Count(f.log.String(), "not advancing"), 1)
			f.exec(`INSERT INTO processes VALUES ('worker', true, '{}', '{}', 'infinity')`)
			f.check(report(f.Context()))
			equal(f, "and for a new reason", strings.Count(f.log.String(), "not advancing"), 2)
		},
	})
}

// Running workflows are found by these ids after an upgrade.
func TestWorkflowIDs(t *testing.T) {
	id := uuid.New()
	for want, c := range map[string]*store.Crawl{
		"crawl_site.example_team_ID":      {URL: "https://site.example:8443/secret?key=secret", Run: 1},
		"crawl_site.example_team_ID_run3": {URL: "https://site.example/", Run: 3},
		"scrape_a-b.example_team_ID":      {URL: "https://a_b.example/", Spec: crawl.Spec{Scrape: true}},
		"refresh_site.example_team_ID":    {URL: "https://site.example/", PreviousID: uuid.NullUUID{Valid: true}},
	} {
		c.Tenant = "team"
		c.PublicID = id
		equal(t, c.URL, crawlWorkflowID(c), strings.Replace(want, "ID", id.String(), 1))
	}
}
