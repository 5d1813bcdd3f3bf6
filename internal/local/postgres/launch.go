package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/drover/drover/internal/local/child"
)

const (
	// account is the user that Postgres runs as under root, where it exists.
	account = "postgres"
	// passable lets that user through a folder without listing it.
	passable = 0o711

	dataName    = "data"
	stagingName = "data.new"

	pollInterval = 15 * time.Millisecond
	// silenceTimeout is how long a Postgres may hold the data without answering at all.
	// One that answers that it is recovering may take as long as it needs.
	silenceTimeout   = time.Minute
	cannotConnectNow = "57P03"
)

// errInUse means that a Postgres, or what is left of one, is still using the folder.
var errInUse = errors.New("another Postgres process holds the data")

// ensureRunning returns once a Postgres answers on the socket, whether an earlier one or a new one.
func (s *Server) ensureRunning(ctx context.Context) error {
	s.makeRoom()
	// Before any connection: a socket in someone else's folder would be someone else's Postgres.
	if err := makeSocketDir(s.socketDir); err != nil {
		return err
	}
	for heard := time.Now(); ; {
		folder, err := s.claim()
		if err == nil {
			defer folder.Close()
			return s.launch(ctx, folder)
		}
		if !errors.Is(err, errInUse) {
			return err
		}
		switch err := s.ping(ctx); {
		case err == nil:
			return s.adopt()
		case sqlState(err) != "" && s.needsRestart(err):
			// It answers, so the pid file is its own.
			s.log.Warn("the Postgres that was left running refuses connections; ending it", "error", err)
			if err := s.endRecorded(); err != nil {
				return err
			}
			heard = time.Now()
		case sqlState(err) == cannotConnectNow:
			heard = time.Now()
		case sqlState(err) != "":
			return err
		case time.Since(heard) > silenceTimeout:
			return fmt.Errorf("%w and does not answer; end the postgres processes that use this folder and try again: %w", errInUse, err)
		}
		if err := pause(ctx, pollInterval); err != nil {
			return err
		}
	}
}

func (s *Server) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	conn, err := pgconn.Connect(ctx, s.URL("postgres"))
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}

func (s *Server) adopt() (err error) {
	s.pid, err = s.recordedPID()
	if err != nil {
		return err
	}
	_, writer, err := s.followLog()
	if err != nil {
		return err
	}
	return writer.Close()
}

func (s *Server) endRecorded() error {
	pid, err := s.recordedPID()
	if errors.Is(err, fs.ErrNotExist) {
		return nil // it has just ended
	} else if err != nil {
		return err
	}
	return s.shutDown(pid)
}

func (s *Server) pidFile() string { return filepath.Join(s.dir, dataName, "postmaster.pid") }

func (s *Server) recordedPID() (int, error) {
	text, err := os.ReadFile(s.pidFile())
	if err != nil {
		return 0, err
	}
	first, _, _ := strings.Cut(string(text), "\n")
	return strconv.Atoi(strings.TrimSpace(first))
}

// launch starts a new Postgres in the claimed folder.
func (s *Server) launch(ctx context.Context, folder *os.File) error {
	major, err := dataVersion(filepath.Join(s.dir, dataName))
	if err != nil {
		return err
	}
	s.binDir, err = s.findBinaries(ctx, major)
	if err != nil {
		return err
	}
	seenAs, err := childView(s.dir)
	if err != nil {
		return err
	}
	if major == noData {
		if err := s.initialize(ctx, folder, seenAs); err != nil {
			return err
		}
	}
	// The claim proves these stale. Postgres would take a zombie, or a process
	// that has since been given the same id, for a running server.
	for _, stale := range []string{s.pidFile(), filepath.Join(s.socketDir, socketName+".lock")} {
		if err := os.Remove(stale); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	socketSeenAs := s.socketDir
	if filepath.Dir(s.socketDir) == s.dir {
		socketSeenAs = filepath.Join(seenAs, filepath.Base(s.socketDir))
	}
	args := append([]string{"-D", filepath.Join(seenAs, dataName)}, s.settings(socketSeenAs)...)
	cmd := exec.Command(filepath.Join(s.binDir, "postgres"), args...)
	if err := prepare(cmd, folder, filepath.Join(s.dir, dataName), s.socketDir); err != nil {
		return err
	}
	return s.run(ctx, cmd)
}

// run starts the server's command and waits until it takes connections.
func (s *Server) run(ctx context.Context, cmd *exec.Cmd) error {
	output, writer, err := s.followLog()
	if err != nil {
		return err
	}
	cmd.Stdout, cmd.Stderr = writer, writer
	err = cmd.Start()
	writer.Close()
	if err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	for {
		err := s.ping(ctx)
		if err == nil {
			s.pid = cmd.Process.Pid
			return nil
		}
		if code := sqlState(err); code != "" && code != cannotConnectNow {
			return errors.Join(err, s.shutDown(cmd.Process.Pid))
		}
		select {
		case status := <-exited:
			return failure("postgres", status, output.lastLines())
		case <-ctx.Done():
			return errors.Join(context.Cause(ctx), s.shutDown(cmd.Process.Pid))
		case <-time.After(pollInterval):
		}
	}
}

// prepare sets up one of Postgres's programs. A claimed folder stays claimed for as long as the program runs.
func prepare(cmd *exec.Cmd, folder *os.File, ownedDirs ...string) error {
	cmd.Dir = string(filepath.Separator)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "PG") || strings.HasPrefix(variable, "DROVER_")
	})
	cmd.Env = append(cmd.Env, "LC_ALL=C")
	if folder != nil && runtime.GOOS != "windows" {
		cmd.ExtraFiles = []*os.File{folder}
	}
	child.Detach(cmd)
	return child.UnprivilegedAs(account, cmd, ownedDirs...)
}

// failure quotes the program's own reason for ending.
func failure(program string, status error, output string) error {
	if status == nil {
		status = errors.New("ended early")
	}
	output = strings.TrimSpace(output)
	if strings.Contains(output, "No space left on device") {
		output += "\nThe disk is full: free some space, or set DROVER_HOME to a folder on another disk."
	}
	return fmt.Errorf("%s: %w:\n%s", program, status, output)
}
