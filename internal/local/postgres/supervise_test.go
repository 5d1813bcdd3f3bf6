//go:build unix

package postgres

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
)

// removeSharedMemory does what systemd's RemoveIPC would, if the segments were in /dev/shm.
func removeSharedMemory(t *testing.T, dir string) {
	t.Helper()
	segments, err := filepath.Glob(filepath.Join(dir, dataName, "pg_dynshmem", "mmap.*"))
	if err != nil || len(segments) == 0 {
		t.Fatalf("shared memory is not in the data folder: %v", err)
	}
	for _, segment := range segments {
		check(t, os.Remove(segment))
	}
}

func TestAPostgresThatRefusesConnectionsIsRestarted(t *testing.T) {
	for name, harm := range map[string]func(*testing.T, *Server){
		"no shared memory": func(t *testing.T, s *Server) { removeSharedMemory(t, s.dir) },
		"no socket":        func(t *testing.T, s *Server) { check(t, os.RemoveAll(s.socketDir)) },
		"endless shutdown": func(t *testing.T, s *Server) {
			check(t, syscall.Kill(pidOf(t, s), syscall.SIGTERM))
			for s.ping(t.Context()) == nil {
				check(t, pause(t.Context(), pollInterval))
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := mustStart(t, newDir(t))
			session, err := pgx.Connect(t.Context(), s.URL("postgres"))
			check(t, err)
			defer session.Close(t.Context())
			before := pidOf(t, s)
			harm(t, s)
			ask(t, s.URL("postgres"), "SELECT 1")
			if pidOf(t, s) == before {
				t.Error("it is the same process")
			}
		})
	}
}

func TestAnOrphanThatRefusesConnectionsIsReplaced(t *testing.T) {
	dir := newDir(t)
	orphan := crash(t, dir)
	removeSharedMemory(t, dir)
	if pidOf(t, mustStart(t, dir)) == orphan {
		t.Error("it was adopted")
	}
}
