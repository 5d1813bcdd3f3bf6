//go:build unix

// Command chaos injects faults at random into a running Drover, and checks each
// crawl against the site's own log of requests.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/drover/drover/bench/rig"
)

// recoveryLimit is how soon fetching must go on after a part is back.
const recoveryLimit = 15 * time.Second

func main() {
	binary := flag.String("drover", "bin/drover", "the binary")
	temporal := flag.String("temporal", "", "the temporal command, to run on an external Temporal instead of the embedded one")
	count := flag.Int("faults", 100, "how many faults to inject")
	seed := flag.Uint64("seed", 1, "the seed of the random choices")
	only := flag.String("only", "", "inject only the fault with this name")
	flag.Parse()
	rig.Main(func() {
		w := newWorld(*binary, *temporal, rand.New(rand.NewPCG(*seed, 0)))
		defer w.Close()
		passed := false
		defer func() {
			if !passed {
				log.Print(w.LastLog())
			}
		}()
		w.start()
		run(w, *count, *only)
		passed = true
	})
}

func run(w *world, count int, only string) {
	faults := w.faults()
	if only != "" {
		rig.Expect(faults[only] != nil, "there is no fault %q", only)
		faults = map[string]func(){only: faults[only]}
	}
	recoveries := map[string][]time.Duration{}
	var deck []string
	for n := range count {
		// Each kind comes once before any comes again, so that a short run has them all.
		if len(deck) == 0 {
			deck = slices.Sorted(maps.Keys(faults))
			w.random.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
		}
		name := deck[0]
		deck = deck[1:]
		time.Sleep(time.Duration(w.random.Int64N(int64(time.Second))))
		w.advance()
		faults[name]()
		back := time.Now()
		recovery := rig.Until(recoveryLimit, "fetching to go on after: "+name, func() bool { return w.advance().After(back) })
		recoveries[name] = append(recoveries[name], recovery)
		log.Printf("%3d %-18s a new page was stored after %.1f s", n+1, name, recovery.Seconds())
	}
	w.finish()

	fmt.Printf("\n%-18s %6s %10s %10s\n", "fault", "count", "median s", "slowest s")
	for _, name := range slices.Sorted(maps.Keys(recoveries)) {
		times := recoveries[name]
		fmt.Printf("%-18s %6d %10.1f %10.1f\n", name, len(times), rig.Percentile(times, 50).Seconds(), slices.Max(times).Seconds())
	}
	fmt.Printf("%d faults over %d crawls and %d pages: none lost, failed, stored twice or fetched after its commit; %d fetched again before it\n",
		count, w.crawls, w.pages, w.refetches)
}
