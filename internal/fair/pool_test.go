package fair

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"
)

// crowd queues n users of one slot each, who keep it until the test ends.
func crowd(t *testing.T, p *Pool, n int, key func(int) Key) {
	for i := range n {
		go p.Acquire(t.Context(), key(i)) //nolint:errcheck // most are still waiting at the end
		synctest.Wait()
	}
}

func atOnce(t *testing.T, p *Pool, key Key) bool {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	_, err := p.Acquire(ctx, key)
	return err == nil
}

func TestTheReserveLetsInWhoeverHoldsLittle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewSlots(2)
		crowd(t, p, 10, func(int) Key { return Key{"a", "large"} })
		if p.Used() != 2 || !atOnce(t, p, Key{"a", "small"}) {
			t.Errorf("a tenant's small job waits behind its large one, with %d in use", p.Used())
		}
		crowd(t, p, 10, func(i int) Key { return Key{"a", strconv.Itoa(i)} })
		if p.Used() != 3 || !atOnce(t, p, Key{"b", "1"}) || !atOnce(t, p, Key{"c", "1"}) {
			t.Errorf("many small jobs keep other tenants out, with %d in use", p.Used())
		}
		if atOnce(t, p, Key{"d", "1"}) {
			t.Error("the reserve has no end")
		}
	})
}

func TestWhatComesFreeGoesToTheTenantWithLeast(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := &Pool{shares: NewShares(Limits{Shared: 3}), waiting: map[Key][]*waiter{}}
		first := p.Hold(Key{Tenant: "a"})
		_ = first.Grow(t.Context(), 3)
		served := make(chan string, 4)
		for _, tenant := range []string{"a", "a", "b", "c"} {
			go func() {
				if _, err := p.Acquire(t.Context(), Key{Tenant: tenant}); err == nil {
					served <- tenant
				}
			}()
			synctest.Wait()
		}
		var order []string
		for range 3 {
			first.Shrink(1)
			order = append(order, <-served)
		}
		if !slices.Equal(order, []string{"b", "c", "a"}) {
			t.Errorf("served %v", order)
		}
	})
}

func TestAClosedHoldStaysEmpty(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := NewBudget(Limits{Shared: 10})
		within, beyond, late := p.Hold(Key{}), p.Hold(Key{}), p.Hold(Key{})
		_, _ = within.Grow(t.Context(), 10), beyond.Grow(t.Context(), 10)
		go late.Grow(t.Context(), 5) //nolint:errcheck // only the pool's count matters
		time.Sleep(time.Minute)
		if got := within.Blocking(); got != time.Minute {
			t.Errorf("it has kept another waiting for %v", got)
		}
		late.Close()
		within.Close()
		beyond.Close()
		if err := within.Grow(t.Context(), 1); !errors.Is(err, context.Canceled) || p.Used() != 0 {
			t.Errorf("got %v, with %d in use", err, p.Used())
		}
	})
}

// A deadlock would end the bubble with a panic.
func TestABudgetIsKeptAndAllWorkEnds(t *testing.T) {
	limits := Limits{Shared: 100, Reserve: 10}
	rapid.Check(t, func(r *rapid.T) {
		steps := rapid.SliceOfN(rapid.SliceOfN(rapid.Int64Range(-20, 60), 1, 5), 1, 40).Draw(r, "steps")
		var most, left int64
		synctest.Test(t, func(t *testing.T) {
			p := NewBudget(limits)
			var mu sync.Mutex
			var all sync.WaitGroup
			for i, own := range steps {
				hold := p.Hold(Key{Tenant: strconv.Itoa(i % 3), Job: strconv.Itoa(i % 7)})
				all.Go(func() {
					defer hold.Release()
					for _, n := range own {
						hold.Shrink(-n)
						_ = hold.Grow(t.Context(), n)
						mu.Lock()
						most = max(most, p.Used())
						mu.Unlock()
						time.Sleep(time.Duration(i) * time.Millisecond)
					}
				})
			}
			all.Wait()
			left = p.Used() + int64(len(p.shares.jobs)+len(p.shares.tenants))
		})
		if largest := int64(5 * 60); most > limits.Most()+largest || left != 0 {
			r.Fatalf("%d in use at once, and %d left over", most, left)
		}
	})
}
