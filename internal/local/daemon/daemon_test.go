//go:build unix

package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/drover/drover/internal/local/child"
)

// faultVariable tells the server that a test starts how to fail.
const faultVariable = "DROVER_TEST_SERVER_FAULT"

// TestMain makes this binary the server too, since Ensure starts the running program.
func TestMain(m *testing.M) {
	if len(os.Args) != 4 || os.Args[1] != "serve" {
		os.Exit(m.Run())
	}
	if err := serve(Home(os.Args[3])); err != nil {
		fmt.Fprintf(os.Stderr, "a line of the log\n%s%v\n", ErrorPrefix, err)
		os.Exit(1)
	}
}

func serve(home Home) error {
	switch os.Getenv(faultVariable) {
	case "error":
		return errors.New("the port is taken")
	case "crash":
		os.Exit(3)
	}
	// The limit ends a server whose test was killed.
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer stop()
	lock, err := home.Lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Release()
	if err := lock.Announce(Info{PID: os.Getpid()}); err != nil {
		return err
	}
	<-ctx.Done()
	return home.write("stopped", nil)
}

// newHome returns a home that does not exist yet, and whose server ends with the test.
func newHome(t *testing.T) Home {
	home := Home(filepath.Join(t.TempDir(), "home"))
	t.Cleanup(func() {
		_, err := home.Down(context.Background())
		check(t, err)
	})
	return home
}

func mustEnsure(t *testing.T, home Home) *Info {
	t.Helper()
	info, err := home.Ensure(t.Context(), func(Step) {})
	check(t, err)
	return info
}

func TestClientsThatComeTogetherStartOneServer(t *testing.T) {
	home := newHome(t)
	var starts atomic.Int32
	var clients sync.WaitGroup
	pids := make([]int, 4)
	for i := range pids {
		clients.Go(func() {
			info, err := home.Ensure(t.Context(), func(Step) { starts.Add(1) })
			if err != nil {
				t.Error(err)
				return
			}
			pids[i] = info.PID
		})
	}
	clients.Wait()
	pids = append(pids, mustEnsure(t, home).PID)
	if starts.Load() != 1 || slices.Min(pids) != slices.Max(pids) || !child.Alive(pids[0]) {
		t.Errorf("%d starts gave the servers %v", starts.Load(), pids)
	}
}

func TestDownLetsTheServerFinish(t *testing.T) {
	home := newHome(t)
	mustEnsure(t, home)
	for _, want := range []bool{true, false} {
		if was, err := home.Down(t.Context()); was != want || err != nil {
			t.Errorf("got %v, %v; want %v", was, err, want)
		}
	}
	if _, err := os.Stat(home.Path("stopped")); err != nil {
		t.Errorf("the server did not stop by itself: %v", err)
	}
	wantNoServer(t, home, "after Down")
}

func TestAKilledServerIsReplaced(t *testing.T) {
	home := newHome(t)
	killed := mustEnsure(t, home).PID
	check(t, end(killed, true))
	for held := true; held; check(t, sleep(t.Context())) {
		var err error
		held, err = home.held()
		check(t, err)
	}
	wantNoServer(t, home, "after a kill")
	if next := mustEnsure(t, home).PID; next == killed || !child.Alive(next) {
		t.Errorf("after the server %d came %d", killed, next)
	}
}

func TestAFailedStartTellsItsOwnCause(t *testing.T) {
	home := newHome(t)
	// The second start finds the cause of the first in the log.
	for _, c := range []struct{ fault, want string }{
		{"error", "the server cannot start: the port is taken"},
		{"crash", "(exit status 3); see " + home.Path(LogFile)},
	} {
		t.Setenv(faultVariable, c.fault)
		_, err := home.Ensure(t.Context(), func(Step) {})
		wantError(t, err, c.want)
	}
}

func TestALongLogIsPutAside(t *testing.T) {
	home := newHome(t)
	check(t, home.Create())
	check(t, os.WriteFile(home.Path(LogFile), nil, 0o600))
	check(t, os.Truncate(home.Path(LogFile), maxLogBytes+1))
	mustEnsure(t, home)
	old, err := os.Stat(home.Path(LogFile + ".1"))
	check(t, err)
	fresh, err := os.Stat(home.Path(LogFile))
	check(t, err)
	if old.Size() != maxLogBytes+1 || fresh.Size() > maxLogBytes {
		t.Errorf("the old log has %d bytes, and the new one %d", old.Size(), fresh.Size())
	}
}

func TestWaitingForAServerEndsWithTheContext(t *testing.T) {
	home := Home(t.TempDir())
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if info, err := home.Await(ctx); info != nil || err != nil {
		t.Errorf("with no server to wait for: got %+v, %v", info, err)
	}
	mustLock(t, home)
	if _, err := home.Await(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("with one that is not ready: got %v", err)
	}
}

func TestAWaitingClientHearsOfADownload(t *testing.T) {
	home := Home(t.TempDir())
	server, err := home.Lock(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer server.Release()
	if err := os.MkdirAll(filepath.Join(home.PostgresDir(), "downloading"), 0o700); err != nil {
		t.Fatal(err)
	}
	var steps []Step
	info, err := home.Ensure(t.Context(), func(step Step) {
		steps = append(steps, step)
		if err := server.Announce(Info{PID: 7}); err != nil {
			t.Error(err)
		}
	})
	if err != nil || info.PID != 7 || !slices.Equal(steps, []Step{Downloading}) {
		t.Errorf("got %+v, %v, after the steps %v", info, err, steps)
	}
}
