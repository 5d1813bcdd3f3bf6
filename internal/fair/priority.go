package fair

import (
	"fmt"
	"runtime"
	"runtime/debug"
)

// largeWork is the memory from which work is taken to be long.
const largeWork = 16 << 20

// lowPriorityWork is what the idle threads of low priority wait on.
var lowPriorityWork = make(chan func())

// Run runs work that needs so much memory, at low priority if that is large.
func Run(memory int64, work func() error) error {
	if memory < largeWork {
		return work()
	}
	return runLow(work)
}

// runLow runs work on a thread that the kernel puts behind all others, so that the
// many short steps of a scrape or a commit do not each wait for it. A panic is passed on.
func runLow(work func() error) error {
	var err error
	var panicked string
	done := make(chan struct{})
	task := func() {
		defer close(done)
		defer func() {
			if cause := recover(); cause != nil {
				panicked = fmt.Sprintf("%v\n%s", cause, debug.Stack())
			}
		}()
		err = work()
	}
	select {
	case lowPriorityWork <- task:
	default:
		go serveLow(task)
	}
	<-done
	if panicked != "" {
		panic(panicked)
	}
	return err
}

// serveLow keeps its thread for good. Its priority could not be raised again, and if
// it ended, so would a browser that it had once started. The memory budget bounds their number.
func serveLow(first func()) {
	runtime.LockOSThread()
	lowerThreadPriority()
	first()
	for task := range lowPriorityWork {
		task()
	}
}
