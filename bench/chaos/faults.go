//go:build unix

package main

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/drover/drover/api"
	"github.com/drover/drover/bench/rig"
	"github.com/drover/drover/internal/testing/testsite"
)

// freezeTime outlasts every lease.
const freezeTime = 8 * time.Second

// faults each return once the part that they broke is back.
func (w *world) faults() map[string]func() {
	faults := map[string]func(){
		"kill a worker":   func() { w.replaceWorker(syscall.SIGKILL) },
		"end a worker":    func() { w.replaceWorker(syscall.SIGTERM) },
		"freeze a worker": func() { freeze(w.workers[w.random.IntN(len(w.workers))].Pid) },
		"kill the server": func() {
			w.server.End(syscall.SIGKILL)
			w.server = w.Serve("--no-worker")
		},
		"kill Postgres": func() {
			// The first process or any other: either way Postgres recovers from its log.
			pids := w.PostgresPIDs()
			_ = syscall.Kill(pids[w.random.IntN(2)*w.random.IntN(len(pids))], syscall.SIGKILL) // a backend may have just ended
			time.Sleep(200 * time.Millisecond)
			rig.Until(time.Minute, "Postgres", func() bool { return w.Ready(context.Background()) == nil })
		},
		"sleep the machine": w.sleep,
		"site answers 503":  func() { w.outage(testsite.Reply(http.StatusServiceUnavailable, "")) },
		"site hangs up":     func() { w.outage(hangUp) },
		"stop":              func() { patiently(w, api.Stop, api.CrawlArgs{CrawlID: w.watched.id}) },
		"terminate": func() {
			w.inTemporal(func(c client.Client, id string) error {
				return c.TerminateWorkflow(context.Background(), id, "", "chaos")
			})
		},
		"cancel": func() {
			w.inTemporal(func(c client.Client, id string) error { return c.CancelWorkflow(context.Background(), id, "") })
		},
		"delete a twin": func() {
			twin := w.submit("twin"+strconv.Itoa(w.random.Int()), sitePages)
			time.Sleep(time.Duration(w.random.Int64N(int64(3 * time.Second))))
			patiently(w, api.Delete, api.CrawlArgs{CrawlID: twin})
		},
	}
	if w.temporalCommand != nil {
		faults["kill Temporal"] = func() {
			w.temporal.End(syscall.SIGKILL)
			w.startTemporal()
		}
		faults["wipe Temporal"] = func() {
			w.temporal.End(syscall.SIGKILL)
			for _, file := range rig.Must(filepath.Glob(w.temporalData() + "*")) {
				rig.Check(os.Remove(file))
			}
			w.startTemporal()
		}
	}
	return faults
}

func (w *world) replaceWorker(signal syscall.Signal) {
	i := w.random.IntN(len(w.workers))
	w.workers[i].End(signal)
	w.workers[i] = w.Spawn(w.Command("worker"))
}

func freeze(pids ...int) {
	signal := func(signal syscall.Signal) {
		for _, pid := range pids {
			_ = syscall.Kill(pid, signal) // a backend may have just ended
		}
	}
	signal(syscall.SIGSTOP)
	time.Sleep(freezeTime)
	signal(syscall.SIGCONT)
}

// sleep freezes every part, and checks that the time bound was not spent.
func (w *world) sleep() {
	elapsed := func() float64 {
		return patiently(w, api.GetStatus, api.StatusArgs{CrawlID: w.watched.id}).ElapsedSeconds
	}
	pids := append(w.PostgresPIDs(), w.server.Pid, w.workers[0].Pid, w.workers[1].Pid)
	if w.temporal != nil {
		pids = append(pids, w.temporal.Pid)
	}
	before := elapsed()
	freeze(pids...)
	spent := elapsed() - before
	rig.Expect(spent < freezeTime.Seconds()/2, "a sleep of %v spent %.1f s of maxSeconds", freezeTime, spent)
}

func (w *world) outage(answer http.HandlerFunc) {
	w.site.Set("*", answer)
	time.Sleep(time.Second + time.Duration(w.random.Int64N(int64(5*time.Second))))
	w.site.Set("*", healthy)
}

// inTemporal acts on the crawl's workflow as the UI's buttons do, and waits for the crawl to stop.
func (w *world) inTemporal(act func(c client.Client, workflowID string) error) {
	options := rig.Must(w.Info.Temporal.ClientOptions())
	options.Logger = log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	temporal := rig.Must(client.Dial(options))
	defer temporal.Close()
	rig.Until(recoveryLimit, "the crawl to stop", func() bool {
		open, _ := temporal.ListOpenWorkflow(context.Background(), &workflowservice.ListOpenWorkflowExecutionsRequest{}) // tried again below
		for _, workflow := range open.GetExecutions() {
			_ = act(temporal, workflow.GetExecution().GetWorkflowId()) // it may have just closed
		}
		return patiently(w, api.GetStatus, api.StatusArgs{CrawlID: w.watched.id, WaitSeconds: 1}).State != api.StateRunning
	})
}
