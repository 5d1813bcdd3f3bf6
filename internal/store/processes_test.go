package store_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/testing/crawltest"
)

func TestABeatRenewsOnlyTheLanesThatAreLeft(t *testing.T) {
	f := crawltest.New(t)
	ctx := t.Context()
	c := f.Start(1)
	lane := must(f.Plan(ctx, c.PublicID, c.Run, 1)).Grants[0].Lane
	process := store.Process{ID: "worker", Worker: true, Renders: true, Ports: []uint16{80}, Addresses: []string{"db:5432"}}
	if renewed := must(f.Processes.Beat(ctx, process, []int64{lane, lane + 1})); !slices.Equal(renewed, []int64{lane}) {
		t.Errorf("renewed %v", renewed)
	}
	f.Exec(`UPDATE processes SET expires_at = 'infinity'`)
	if workers := must(f.Processes.Workers(ctx)); workers != (store.Workers{Live: 1, Rendering: 1}) {
		t.Errorf("workers: %+v", workers)
	}
	if network := must(f.Policy.Network(ctx)); !slices.Equal(network.Ports, process.Ports) || !slices.Equal(network.Addresses, process.Addresses) {
		t.Errorf("network: %+v", network)
	}
	for _, live := range []int64{1, 0} {
		if health := must(f.Monitor.Health(ctx)); health.Workers != live || health.Lanes != live || health.Running != 1 || health.Version == "" {
			t.Errorf("with %d workers: %+v", live, health)
		}
		if err := f.Processes.Leave(ctx, process.ID); err != nil {
			t.Fatal(err)
		}
	}
}

func TestThePolicyIsSharedAndSignalled(t *testing.T) {
	f := crawltest.New(t)
	ctx := t.Context()
	listen(t, f)
	changed, cancel := f.Policy.WatchAllowed()
	defer cancel()
	const address = "intranet.example:80"
	for _, step := range []struct {
		allow, changes bool
		want           []string
	}{{true, true, []string{address}}, {true, false, []string{address}}, {false, true, nil}} {
		changes := must(f.Policy.SetAllowed(ctx, address, step.allow))
		if allowed := must(f.Policy.Network(ctx)).Allowed; changes != step.changes || !slices.Equal(allowed, step.want) {
			t.Errorf("%+v: changed %v, to %v", step, changes, allowed)
		}
	}
	until(t, "the signal", func() bool { return len(changed) > 0 })
	digests := map[string]string{"proxy": "abc"}
	if err := f.Policy.Publish(ctx, digests); err != nil || !maps.Equal(must(f.Policy.Published(ctx)), digests) {
		t.Errorf("the policy does not come back: %v", err)
	}
}

func TestAHostKeepsItsPaceUntilItIsIdle(t *testing.T) {
	f := crawltest.New(t)
	ctx := t.Context()
	swap := func(state string) (old string, _ error) {
		err := f.Hosts.UpdateHosts(ctx, []string{"a:80", "b:80"}, func(now time.Time, states [][]byte) error {
			if now.IsZero() {
				t.Error("the time is missing")
			}
			old = string(states[0]) + string(states[1])
			states[1] = []byte(state)
			return nil
		})
		return old, err
	}
	must(swap("1"))
	if _, err := swap("not JSON"); !f.Hosts.Rejects(err) {
		t.Errorf("a bad state: %v", err)
	}
	if old := must(swap("2")); old != "{}1" {
		t.Errorf("the states were %s", old)
	}
	f.Exec(`UPDATE hosts SET used_at = now() - interval '2 days' WHERE host = 'a:80'`)
	if err := f.Hosts.ForgetIdle(ctx); err != nil || f.Count("hosts") != 1 || f.Count("hosts WHERE host = 'b:80'") != 1 {
		t.Errorf("%d hosts are left: %v", f.Count("hosts"), err)
	}
}
