// Command abuse sets hostile sites and callers on a Drover with default settings, while
// an innocent tenant scrapes. It checks that the tenant is served, that the server
// keeps within its memory, and that the work ends with its crawls. It needs Linux.
package main

import (
	"flag"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/drover/drover/bench/rig"
)

const (
	memoryLimitMB = 1000
	// stallLimit tells a stall from a slow machine. The times themselves are only reported.
	stallLimit = 10 * time.Second
)

func main() {
	binary := flag.String("drover", "bin/drover", "the binary")
	scale := flag.Int("scale", 1, "how many times the usual size each abuse has")
	span := flag.Duration("span", 5*time.Second, "how long each lasts")
	only := flag.String("only", "", "run only the abuse with this name")
	flag.Parse()
	rig.Main(func() {
		w := newWorld(*binary)
		defer w.Close()
		passed := false
		defer func() {
			if !passed {
				log.Print(w.LastLog())
			}
		}()
		fmt.Printf("%-18s %7s %8s %24s %24s %7s\n", "abuse", "size", "peak MB", "alone ms: median, most", "beside it: median, most", "ratio")
		for _, a := range abuses {
			if *only == "" || *only == a.name {
				w.try(a, a.size**scale, *span)
			}
		}
		passed = true
	})
}

// try measures the innocent tenant alone, and then beside one abuse.
func (w *world) try(a abuse, size int, span time.Duration) {
	scrape := w.plainScrape
	if a.innocent != nil {
		scrape = func() { a.innocent(w) }
	}
	scrape() // it may start a browser, or compile the PDF reader
	alone := sample(span/2, scrape)

	rig.ResetPeak(w.server.Pid)
	w.begin()
	a.start(w, size)
	beside := sample(span, scrape)
	w.end()
	peak := rig.PeakResident(w.server.Pid)

	times := func(samples []time.Duration) string {
		return fmt.Sprintf("%d, %d", rig.Percentile(samples, 50).Milliseconds(), slices.Max(samples).Milliseconds())
	}
	slowest := slices.Max(beside)
	fmt.Printf("%-18s %7d %8d %24s %24s %7.1f\n", a.name, size, peak, times(alone), times(beside), slowest.Seconds()/slices.Max(alone).Seconds())
	rig.Expect(peak < memoryLimitMB, "%s: the server took %d MB", a.name, peak)
	rig.Expect(slowest < stallLimit, "%s: a scrape took %v", a.name, slowest)
}

func sample(span time.Duration, scrape func()) (times []time.Duration) {
	const pause = 300 * time.Millisecond // longer than the host's pace, which would otherwise be what is measured
	for began := time.Now(); time.Since(began) < span; {
		time.Sleep(pause)
		times = append(times, rig.Time(scrape))
	}
	return times
}
