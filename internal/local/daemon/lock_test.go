//go:build unix

package daemon

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	"github.com/drover/drover/internal/node/config"
)

func mustLock(t *testing.T, home Home) *Lock {
	t.Helper()
	lock, err := home.Lock(t.Context())
	check(t, err)
	t.Cleanup(lock.Release)
	return lock
}

func wantNoServer(t *testing.T, home Home, when string) {
	t.Helper()
	if info, err := home.Server(); info != nil || err != nil {
		t.Errorf("%s: got %+v, %v", when, info, err)
	}
}

func TestAHomeHasOneServerAtATime(t *testing.T) {
	home := Home(t.TempDir())
	first := mustLock(t, home)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := home.Lock(ctx); !errors.Is(err, ErrRunning) {
		t.Errorf("a second server: %v", err)
	}
	first.Release()
	mustLock(t, home)
}

func TestAServerIsFoundOnlyWhileItIsAnnouncedAndHoldsTheLock(t *testing.T) {
	home := Home(t.TempDir())
	wantNoServer(t, home, "in a new home")
	lock := mustLock(t, home)
	wantNoServer(t, home, "before it is ready")

	announced := Info{APIURL: "http://api.test", Given: config.Given{"DROVER_OPERATOR_TOKEN": "token"}}
	check(t, lock.Announce(announced))
	if info, err := home.Await(t.Context()); err != nil || info.APIURL != announced.APIURL || info.Token() != "token" {
		t.Errorf("once ready: got %+v, %v", info, err)
	}
	if got := permissions(t, home.Path(infoFile)); got != 0o600 {
		t.Errorf("the announcement has the mode %v", got)
	}
	lock.Withdraw()
	wantNoServer(t, home, "withdrawn")

	check(t, lock.Announce(announced))
	lock.Release()
	wantNoServer(t, home, "ended without withdrawing")
	mustLock(t, home)
	wantNoServer(t, home, "while the next one starts")
}

func TestADamagedAnnouncementIsNamed(t *testing.T) {
	home := Home(t.TempDir())
	mustLock(t, home)
	check(t, os.WriteFile(home.Path(infoFile), []byte("{"), 0o600))
	info, err := home.Server()
	wantError(t, err, infoFile)
	if info != nil {
		t.Errorf("got %+v", info)
	}
}
