package postgres

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/drover/drover/internal/local/child"
	"github.com/drover/drover/internal/local/disk"
)

const (
	watchInterval = 500 * time.Millisecond
	retryInterval = 2 * time.Second
	// probeInterval is how often a Postgres that takes connections is asked for one, which costs it a process.
	probeInterval = 5 * time.Second
	// refusalLimit in a row make a restart. A count, unlike a deadline, is not used up by a sleeping machine.
	refusalLimit = 10

	tooManyConnections = "53300"
)

// supervise starts Postgres again when it ends, or keeps refusing connections.
func (s *Server) supervise(ctx context.Context) {
	refusals := 0
	probed := time.Now()
	for pause(ctx, watchInterval) == nil {
		if !child.Alive(s.pid) {
			s.log.Warn("Postgres ended; starting it again", "pid", s.pid)
			s.pid = 0
			refusals = 0
			if err := s.ensureRunning(ctx); err != nil && ctx.Err() == nil {
				s.log.Error("Postgres did not start", "error", err)
				_ = pause(ctx, retryInterval)
			}
			continue
		}
		if refusals == 0 && time.Since(probed) < probeInterval {
			continue
		}
		probed = time.Now()
		err := s.ping(ctx)
		if ctx.Err() != nil || !s.needsRestart(err) {
			refusals = 0
			continue
		}
		s.makeRoom() // a new session may have to write a file
		refusals++
		if refusals >= refusalLimit {
			s.log.Warn("Postgres keeps refusing connections; ending it", "pid", s.pid, "error", err)
			if err := s.shutDown(s.pid); err != nil {
				s.log.Error("Postgres did not stop", "error", err)
			}
		}
	}
}

// needsRestart reports whether a ping's result is a refusal that waiting may not cure.
func (s *Server) needsRestart(pingErr error) bool {
	switch sqlState(pingErr) {
	case tooManyConnections:
		return false
	case cannotConnectNow:
		// Recovery ends by itself. A shutdown by SIGTERM waits for our sessions, which never end.
		text, _ := os.ReadFile(s.pidFile()) // without it, Postgres ends by itself
		return strings.HasSuffix(strings.TrimSpace(string(text)), "stopping")
	}
	return pingErr != nil
}

// makeRoom lets Postgres write on a full disk.
func (s *Server) makeRoom() {
	if err := disk.ReserveIn(s.dir).Release(); err != nil {
		s.log.Warn("the reserved disk space was not released", "error", err)
	}
}
