package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/drover/drover/internal/node/config"
)

// spareThreads let a short task start at once when long conversions have every
// core. The kernel favours a thread that wakes, where Go would make it wait 10 ms.
const spareThreads = 2

// tuneRuntime sets Go up for a server or worker, and returns how many cores it has.
func tuneRuntime(settings config.Settings) (cores int) {
	// Pages are short-lived garbage beside a small live heap, so this saves much CPU for little memory.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(settings.MemoryPlan().Heap)
	}
	cores = runtime.GOMAXPROCS(0)
	if os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(cores + spareThreads)
	}
	return cores
}
