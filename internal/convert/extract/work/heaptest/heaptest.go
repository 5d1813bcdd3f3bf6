// Package heaptest measures the peak heap of a conversion in benchmarks.
package heaptest

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"
)

// Benchmark reports the speed of converting size bytes, the peak heap beside its estimate, and whether that failed.
func Benchmark(b *testing.B, size int, estimate int64, convert func() error) {
	b.SetBytes(int64(size))
	var peak int64
	var err error
	for b.Loop() {
		peak = growth(func() { err = convert() })
	}
	b.ReportMetric(float64(peak)/1e6, "peak-MB")
	b.ReportMetric(float64(estimate)/1e6, "estimate-MB")
	if err != nil {
		b.ReportMetric(1, "refused")
	}
}

// growth returns the most that the heap and stacks grow while do runs, with little garbage.
func growth(do func()) int64 {
	defer debug.SetGCPercent(debug.SetGCPercent(10))
	runtime.GC()
	runtime.GC() // empties the pools
	start := inUse()
	done := make(chan struct{})
	result := make(chan int64)
	go func() {
		for peak := start; ; {
			select {
			case <-done:
				result <- max(peak, inUse()) - start
				return
			case <-time.After(2 * time.Millisecond):
				peak = max(peak, inUse())
			}
		}
	}()
	do()
	close(done)
	return <-result
}

func inUse() int64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	metrics.Read(samples)
	return int64(samples[0].Value.Uint64() + samples[1].Value.Uint64())
}
