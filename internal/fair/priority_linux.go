package fair

import "syscall"

// lowNice leaves a thread a tenth of a core that another wants too.
const lowNice = 10

// lowerThreadPriority relies on Linux keeping a nice value for each thread.
func lowerThreadPriority() {
	_ = syscall.Setpriority(syscall.PRIO_PROCESS, syscall.Gettid(), lowNice) // refused only if it is lower already
}
