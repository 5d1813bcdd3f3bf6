package fair

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"syscall"
	"testing"
)

func TestOnlyLargeWorkRunsAtLowPriority(t *testing.T) {
	priority := func(memory int64) (value int) {
		err := Run(memory, func() error {
			value, _ = syscall.Getpriority(syscall.PRIO_PROCESS, syscall.Gettid()) // it is 20 less the nice value
			return io.EOF
		})
		if !errors.Is(err, io.EOF) {
			t.Errorf("the work's error became %v", err)
		}
		return value
	}
	usual := priority(1)
	if large, after := priority(largeWork), priority(1); large > 20-lowNice || after != usual {
		t.Errorf("priorities: %d, then %d for large work, then %d", usual, large, after)
	}
}

func TestAPanicAtLowPriorityReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "bad page") || !strings.Contains(cause, "priority_linux_test.go") {
			t.Errorf("recovered %q", cause)
		}
	}()
	t.Error(runLow(func() error { panic("bad page") }))
}
