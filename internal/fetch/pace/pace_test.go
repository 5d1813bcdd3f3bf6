package pace

import (
	"context"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/drover/drover/internal/fair"
)

// store stands in for Postgres, with a clock that is an hour ahead of the workers'.
type store struct {
	mu     sync.Mutex
	states map[string][]byte
	visits int
	down   bool
}

const rejectedHost = "rejected"

var errRejected = errors.New("the store cannot hold this host")

func (l *store) Rejects(err error) bool { return errors.Is(err, errRejected) }

func (l *store) UpdateHosts(_ context.Context, hosts []string, update func(time.Time, [][]byte) error) error {
	time.Sleep(time.Millisecond)
	defer time.Sleep(time.Millisecond)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.visits++
	if l.down {
		return errors.New("the store is down")
	}
	if slices.Contains(hosts, rejectedHost) {
		return errRejected
	}
	states := make([][]byte, len(hosts))
	for i, host := range hosts {
		states[i] = l.states[host]
		if states[i] == nil {
			states[i] = []byte("{}")
		}
	}
	err := update(time.Now().Add(time.Hour), states)
	for i, host := range hosts {
		l.states[host] = states[i]
	}
	return err
}

// host records the requests that pacers let through.
type host struct {
	mu             sync.Mutex
	starts         []time.Time
	open, mostOpen int
	byParty        map[string]int
}

// simulate runs a test in fake time, with pacers that share a store.
func simulate(t *testing.T, workers, capacity int, test func(t *testing.T, pacers []*Pacer, l *store)) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		l := &store{states: map[string][]byte{}}
		var pacers []*Pacer
		var running sync.WaitGroup
		for i := range workers {
			p := New(l, strconv.Itoa(i), capacity, slog.New(slog.DiscardHandler))
			pacers = append(pacers, p)
			running.Go(func() { p.Run(ctx) })
		}
		test(t, pacers, l)
		cancel()
		running.Wait()
	})
}

// load keeps a request waiting until ctx ends.
func (h *host) load(ctx context.Context, p *Pacer, request Request, latency func() time.Duration) {
	for ctx.Err() == nil {
		permit, err := p.Acquire(ctx, request)
		if later, ok := errors.AsType[*PausedError](err); ok {
			time.Sleep(time.Until(later.Until))
		}
		if err != nil {
			continue
		}
		h.mu.Lock()
		h.open++
		h.starts, h.mostOpen = append(h.starts, time.Now()), max(h.mostOpen, h.open)
		h.byParty[request.Key.Job]++
		wait := latency()
		h.mu.Unlock()
		time.Sleep(wait)
		h.mu.Lock()
		h.open--
		h.mu.Unlock()
		permit.Release()
	}
}

func TestLimitsHoldOverAllWorkersAndEachAdvances(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		workers, concurrency := 1+random.IntN(4), 1+random.IntN(4)
		gap := []time.Duration{0, 50 * time.Millisecond, 250 * time.Millisecond, time.Second}[random.IntN(4)]
		slowest := []time.Duration{20 * time.Millisecond, time.Second, 3 * time.Second}[random.IntN(3)]
		simulate(t, workers, 100, func(t *testing.T, pacers []*Pacer, _ *store) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			h := &host{byParty: map[string]int{}}
			var loads sync.WaitGroup
			for i, p := range pacers {
				for range 5 {
					loads.Go(func() {
						h.load(ctx, p, Request{Host: "h", Key: fair.Key{Job: strconv.Itoa(i)}, Concurrency: concurrency, Gap: gap},
							func() time.Duration { return 1 + time.Duration(random.Int64N(int64(slowest))) })
					})
				}
			}
			loads.Wait()
			if h.mostOpen > concurrency || len(h.byParty) < workers {
				t.Errorf("seed %d (gap %v): %d at once under a limit of %d; served %v of %d workers", seed, gap, h.mostOpen, concurrency, h.byParty, workers)
			}
			for i := 1; i < len(h.starts); i++ {
				if between := h.starts[i].Sub(h.starts[i-1]); between < gap {
					t.Fatalf("seed %d: %v between starts, under a gap of %v", seed, between, gap)
				}
			}
		})
	}
}

func TestOneWorkerKeepsTheFullPaceOnFewVisits(t *testing.T) {
	simulate(t, 1, 100, func(t *testing.T, pacers []*Pacer, l *store) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		h := &host{byParty: map[string]int{}}
		h.load(ctx, pacers[0], Request{Host: "h", Concurrency: 2, Gap: 10 * time.Millisecond}, func() time.Duration { return time.Millisecond })
		if len(h.starts) < 990 || l.visits > 15 {
			t.Errorf("%d requests in 10 s, on %d visits to the store", len(h.starts), l.visits)
		}
	})
}

func TestPartiesAndHostsShareEvenly(t *testing.T) {
	simulate(t, 1, 1, func(t *testing.T, pacers []*Pacer, _ *store) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		h := &host{byParty: map[string]int{}}
		var loads sync.WaitGroup
		for request, waiters := range map[Request]int{
			{Host: "a", Key: fair.Key{Job: "large"}}: 200, {Host: "a", Key: fair.Key{Job: "small"}}: 2, {Host: "b", Key: fair.Key{Job: "other"}}: 2,
		} {
			for request.Concurrency = 2; waiters > 0; waiters-- {
				loads.Go(func() { h.load(ctx, pacers[0], request, func() time.Duration { return 10 * time.Millisecond }) })
			}
		}
		loads.Wait()
		if h.mostOpen != 1 || h.byParty["small"] < 200 || h.byParty["other"] < 400 {
			t.Errorf("%d at once under a capacity of 1; served %v", h.mostOpen, h.byParty)
		}
	})
}

func TestAPauseReachesOtherWorkers(t *testing.T) {
	simulate(t, 2, 10, func(t *testing.T, pacers []*Pacer, _ *store) {
		request := Request{Host: "h", Concurrency: 2, MustWait: true}
		permit, err := pacers[0].Acquire(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		permit.Pause(time.Minute)
		permit.Release()
		time.Sleep(100 * time.Millisecond)
		_, err = pacers[1].Acquire(t.Context(), request)
		if later, ok := errors.AsType[*PausedError](err); !ok || time.Until(later.Until).Round(time.Second) != time.Minute {
			t.Errorf("got %v, want a minute's pause", err)
		}
	})
}

func TestALongGapIsPutOffUnlessInsistedOn(t *testing.T) {
	simulate(t, 1, 10, func(t *testing.T, pacers []*Pacer, _ *store) {
		request, began := Request{Host: "h", Concurrency: 2, Gap: time.Minute}, time.Now()
		var errs []error
		for _, request.MustWait = range []bool{false, false, true} {
			permit, err := pacers[0].Acquire(t.Context(), request)
			errs = append(errs, err)
			if err == nil {
				permit.Release()
			}
		}
		if _, later := errors.AsType[*PausedError](errs[1]); errs[0] != nil || !later || errs[2] != nil || time.Since(began).Round(time.Second) != time.Minute {
			t.Errorf("got %v after %v", errs, time.Since(began))
		}
	})
}

func TestRefusalsSlowAHostUntilItRecovers(t *testing.T) {
	simulate(t, 1, 10, func(t *testing.T, pacers []*Pacer, _ *store) {
		var gaps []time.Duration
		for _, status := range slices.Concat(slices.Repeat([]int{http.StatusTooManyRequests}, 4), slices.Repeat([]int{http.StatusOK}, 150)) {
			asked := time.Now()
			permit, err := pacers[0].Acquire(t.Context(), Request{Host: "h", Concurrency: 2})
			if err != nil {
				t.Fatal(err)
			}
			gaps = append(gaps, time.Since(asked))
			permit.Observe(status, time.Millisecond)
			permit.Release()
		}
		if gaps[4] < 800*time.Millisecond || gaps[len(gaps)-1] > 0 {
			t.Errorf("gaps began %v and ended %v", gaps[:6], gaps[len(gaps)-1])
		}
	})
}

func TestAHostThatSlowsGetsFewerRequestsAtOnce(t *testing.T) {
	var s backoff
	for _, phase := range []struct {
		latency        time.Duration
		answers, limit int
	}{{50 * time.Millisecond, 60, 8}, {2 * time.Second, 3, 4}, {50 * time.Millisecond, 5, 8}} {
		for range phase.answers {
			s.answered(phase.latency, time.Now())
		}
		if got := s.limit(8); got != phase.limit {
			t.Errorf("at %v the limit is %d, want %d", phase.latency, got, phase.limit)
		}
	}
}

func TestARejectedHostFailsAlone(t *testing.T) {
	simulate(t, 1, 100, func(t *testing.T, pacers []*Pacer, _ *store) {
		var all sync.WaitGroup
		for host, want := range map[string]error{"a": nil, "b": nil, rejectedHost: errRejected, "y": nil, "z": nil} {
			all.Go(func() {
				if _, err := pacers[0].Acquire(t.Context(), Request{Host: host, Concurrency: 1}); !errors.Is(err, want) {
					t.Errorf("%s: got %v, want %v", host, err, want)
				}
			})
		}
		all.Wait()
	})
}

func TestAnOutageOfTheStoreShows(t *testing.T) {
	simulate(t, 1, 100, func(t *testing.T, pacers []*Pacer, l *store) {
		l.down, l.states["h"] = true, []byte(`"damaged"`)
		time.AfterFunc(time.Minute, func() {
			l.mu.Lock()
			defer l.mu.Unlock()
			if !pacers[0].Failing() {
				t.Error("the outage does not show")
			}
			l.down = false
		})
		if _, err := pacers[0].Acquire(t.Context(), Request{Host: "h", Concurrency: 1}); err != nil || pacers[0].Failing() {
			t.Errorf("afterwards: %v, failing: %v", err, pacers[0].Failing())
		}
	})
}

func TestSlowHostsLeaveRoomForOtherWork(t *testing.T) {
	const capacity = 64
	simulate(t, 1, capacity, func(t *testing.T, pacers []*Pacer, _ *store) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		slow := &host{byParty: map[string]int{}}
		var all sync.WaitGroup
		for i := range 300 {
			request := Request{Host: strconv.Itoa(i), Key: fair.Key{Tenant: "slow", Job: strconv.Itoa(i % 100)}, Concurrency: 2}
			all.Go(func() { slow.load(ctx, pacers[0], request, func() time.Duration { return 30 * time.Second }) })
		}
		time.Sleep(time.Second)
		began := time.Now()
		permit, err := pacers[0].Acquire(ctx, Request{Host: "quick", Key: fair.Key{Tenant: "other"}, Concurrency: 2})
		if waited := time.Since(began); err != nil || waited > retryEvery {
			t.Fatalf("waited %v of simulated time: %v", waited, err)
		}
		permit.Release()
		all.Wait()
		if slow.mostOpen >= capacity || slow.mostOpen < capacity*3/4 {
			t.Errorf("the slow tenant had %d at once", slow.mostOpen)
		}
	})
}

func TestTenantsTakeTurnsOnAHostHoweverManyCrawlsTheyHave(t *testing.T) {
	simulate(t, 1, 100, func(t *testing.T, pacers []*Pacer, _ *store) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		h := &host{byParty: map[string]int{}}
		var all sync.WaitGroup
		for i := range 50 {
			key := fair.Key{Tenant: "many", Job: strconv.Itoa(i)}
			if i < 2 {
				key = fair.Key{Tenant: "one", Job: "only"}
			}
			all.Go(func() {
				h.load(ctx, pacers[0], Request{Host: "h", Key: key, Concurrency: 1}, func() time.Duration { return 10 * time.Millisecond })
			})
		}
		all.Wait()
		if got := h.byParty["only"]; got < len(h.starts)*45/100 {
			t.Errorf("the tenant with one crawl made %d of %d requests", got, len(h.starts))
		}
	})
}
