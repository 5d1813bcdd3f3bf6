package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockFile = "server.lock"
	pidFile  = "server.pid"
	// pollEvery is how often a client looks whether the server is up, or gone.
	pollEvery = 20 * time.Millisecond
)

// Lock makes its holder the server of a home. The system frees it when the
// process dies, so a crash leaves nothing to clean up and no pid to trust.
type Lock struct {
	home Home
	file *flock.Flock
}

// ErrRunning means another server holds the home.
var ErrRunning = errors.New("a server is already running")

// Lock claims the home.
func (h Home) Lock(ctx context.Context) (*Lock, error) {
	if err := h.Create(); err != nil {
		return nil, err
	}
	// A client that looks holds the lock for an instant, and a killed server for a moment.
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	l := &Lock{home: h, file: flock.New(h.Path(lockFile))}
	if _, err := l.file.TryLockContext(ctx, pollEvery/4); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%w in %s; end it with `drover down`, or set another DROVER_HOME", ErrRunning, h)
	} else if err != nil {
		return nil, fmt.Errorf("%w; set DROVER_HOME to a folder that you can write", err)
	}
	// What a killed server left must not pass for ours.
	l.Withdraw()
	_ = os.Remove(h.Path(pidFile))
	if err := h.write(pidFile, []byte(strconv.Itoa(os.Getpid()))); err != nil {
		l.Release()
		return nil, err
	}
	return l, nil
}

// Announce tells clients that the server is ready.
func (l *Lock) Announce(info Info) error {
	encoded, err := json.Marshal(info)
	if err != nil {
		return err
	}
	return l.home.write(infoFile, encoded)
}

// Withdraw tells clients that the server is not ready.
func (l *Lock) Withdraw() { _ = os.Remove(l.home.Path(infoFile)) } // there may be none

// Release gives the home up.
func (l *Lock) Release() {
	_ = os.Remove(l.home.Path(pidFile)) // a stale one is never read, as the lock is free
	_ = l.file.Unlock()
}

// held reports whether a server, ready or not, has the home.
func (h Home) held() (bool, error) {
	probe := flock.New(h.Path(lockFile), flock.SetFlag(os.O_RDONLY))
	free, err := probe.TryRLock()
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("%w; use your own DROVER_HOME, or set DROVER_SERVER and DROVER_TOKEN", err)
	}
	return !free, probe.Unlock()
}

// Server returns the home's server, or nil if none has announced itself.
func (h Home) Server() (*Info, error) {
	if held, err := h.held(); !held {
		return nil, err
	}
	info, err := h.readInfo()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return info, err
}
