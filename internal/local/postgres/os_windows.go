package postgres

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/drover/drover/internal/local/child"
)

type shutdownMode string

const (
	fastShutdown      shutdownMode = "INT"
	immediateShutdown shutdownMode = "QUIT"
)

// requestShutdown goes through pg_ctl, which knows how Postgres emulates signals.
func (s *Server) requestShutdown(pid int, mode shutdownMode) error {
	for _, dir := range append([]string{s.binDir}, s.source.binDirs...) {
		if pgCtl, err := exec.LookPath(filepath.Join(dir, "pg_ctl")); err == nil {
			return exec.Command(pgCtl, "kill", string(mode), strconv.Itoa(pid)).Run()
		}
	}
	process, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	return process.Kill()
}

// claim goes by the pid file, because a child cannot inherit a lock on Windows.
func (s *Server) claim() (*os.File, error) {
	if pid, err := s.recordedPID(); err == nil && child.Alive(pid) {
		return nil, errInUse
	}
	return os.Open(s.dir)
}

func childView(dir string) (string, error) { return dir, nil }

func closedAncestor(string) string { return "" }

func socketDir(dir string) string { return filepath.Join(dir, "run") }

func makeSocketDir(dir string) error { return os.MkdirAll(dir, 0o700) }

func openPipe(string) (reader, writer *os.File, err error) { return os.Pipe() }

func flush(path string) error {
	if info, err := os.Stat(path); err != nil || info.IsDir() {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return file.Sync()
}
