// Package postgres runs a private Postgres as a child process.
//
// It listens on a Unix socket in a folder that only its owner can enter, and on
// no TCP port. It outlives a crash of this process and is adopted at the next
// start, so workers in other processes keep their connections.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/drover/drover/internal/local/child"
)

const (
	superuser = "drover"
	// port only names the socket file.
	port       = "5432"
	socketName = ".s.PGSQL." + port

	// stopTimeout is how long the last checkpoint may take. Without it, the next start replays the log.
	stopTimeout = 20 * time.Second
)

// Server is a running Postgres, which is started again whenever it dies or keeps refusing connections.
type Server struct {
	dir        string
	socketDir  string
	source     source
	disposable bool
	log        *slog.Logger

	// These belong to the supervising goroutine while it runs.
	binDir string
	pid    int

	stop func() error
}

// Start runs the Postgres whose data is in dir, creating the data or adopting a
// process left running there as needed. ctx bounds only the start.
func Start(ctx context.Context, dir string, log *slog.Logger) (*Server, error) {
	return start(ctx, &Server{dir: dir, source: systemSource(), log: log})
}

// StartDisposable is [Start] for tests: nothing is flushed, so the data does not survive a power cut.
func StartDisposable(ctx context.Context, dir string, log *slog.Logger) (*Server, error) {
	return start(ctx, &Server{dir: dir, source: systemSource(), log: log, disposable: true})
}

func start(ctx context.Context, s *Server) (*Server, error) {
	if err := s.makeDir(); err != nil {
		return nil, fmt.Errorf("prepare the Postgres folder: %w", err)
	}
	s.socketDir = socketDir(s.dir)
	if err := s.ensureRunning(ctx); err != nil {
		return nil, fmt.Errorf("start Postgres in %s: %w", s.dir, err)
	}
	lifetime, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var supervisor sync.WaitGroup
	supervisor.Go(func() { s.supervise(lifetime) })
	s.stop = sync.OnceValue(func() error {
		cancel()
		supervisor.Wait()
		defer os.Remove(s.socketDir)
		return s.shutDown(s.pid)
	})
	return s, nil
}

// makeDir also settles on one spelling of the path, because the socket's place follows from it.
func (s *Server) makeDir() (err error) {
	s.dir, err = filepath.Abs(s.dir)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.dir, passable); err != nil {
		return err
	}
	s.dir, err = filepath.EvalSymlinks(s.dir)
	if err != nil {
		return err
	}
	return os.Chmod(s.dir, passable) // whatever the umask
}

// URL is the connection string for a database. It holds no secret, and stays the same across restarts.
func (s *Server) URL(database string) string {
	query := url.Values{"host": {s.socketDir}, "port": {port}, "sslmode": {"disable"}}
	address := url.URL{
		Scheme: "postgres", User: url.User(superuser), Path: "/" + database,
		RawQuery: strings.ReplaceAll(query.Encode(), "+", "%20"), // psql does not read + as a space
	}
	return address.String()
}

// CreateDatabase creates the database unless it exists.
func (s *Server) CreateDatabase(ctx context.Context, name string) error {
	conn, err := pgx.Connect(ctx, s.URL("postgres"))
	if err != nil {
		return fmt.Errorf("create database %s: %w", name, err)
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, "CREATE DATABASE "+pgx.Identifier{name}.Sanitize())
	const duplicateDatabase, lostTheRace = "42P04", "23505"
	if code := sqlState(err); err != nil && code != duplicateDatabase && code != lostTheRace {
		return fmt.Errorf("create database %s: %w", name, err)
	}
	return nil
}

// Stop ends all sessions, shuts Postgres down and waits for it. It may be called again.
func (s *Server) Stop() error { return s.stop() }

func (s *Server) shutDown(pid int) error {
	for _, mode := range []shutdownMode{fastShutdown, immediateShutdown} {
		if !child.Alive(pid) {
			return nil
		}
		if err := s.requestShutdown(pid, mode); err != nil && child.Alive(pid) {
			return fmt.Errorf("stop Postgres (process %d): %w", pid, err)
		}
		for deadline := time.Now().Add(stopTimeout); child.Alive(pid) && time.Now().Before(deadline); {
			time.Sleep(pollInterval)
		}
	}
	if child.Alive(pid) {
		return fmt.Errorf("stop Postgres: process %d ignores the request; end it by hand", pid)
	}
	return nil
}

func sqlState(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}

func pause(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(d):
		return nil
	}
}
