//go:build unix

package postgres

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want mention of %q", err, part)
	}
}

func writeData(t *testing.T, s *Server, name, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Join(s.dir, dataName), 0o700))
	check(t, os.WriteFile(filepath.Join(s.dir, dataName, name), []byte(text), 0o600))
}

func TestDataThatCannotBeOpenedIsExplained(t *testing.T) {
	for version, want := range map[string]string{
		"damaged": "restore it from a backup",
		"99":      "the data was written by Postgres 99, which is not installed",
	} {
		s := offline(t, installation(t, "17.2"))
		writeData(t, s, "PG_VERSION", version)
		_, err := start(t.Context(), s)
		wantError(t, err, want)
	}
}

func TestAFailedInitdbLeavesNoData(t *testing.T) {
	programs := installation(t, "17.2")
	check(t, os.WriteFile(filepath.Join(programs, "initdb"), []byte("#!/bin/sh\necho 'No space left on device' >&2\nexit 1\n"), 0o755))
	s := offline(t, programs)
	_, err := start(t.Context(), s)
	wantError(t, err, "The disk is full")
	if version, err := dataVersion(filepath.Join(s.dir, dataName)); version != noData || err != nil {
		t.Errorf("there is data of version %d, %v", version, err)
	}
}

func TestAPostgresThatEndsWithoutAnErrorDidNotStart(t *testing.T) {
	_, err := start(t.Context(), offline(t, installation(t, "17.2")))
	wantError(t, err, "ended early")
}

func TestAFileIsNoFolderForPostgres(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(file, nil, 0o600))
	_, err := StartDisposable(t.Context(), file, slog.New(slog.DiscardHandler))
	wantError(t, err, "prepare the Postgres folder")
}

func TestWaitingForASilentHolderOfTheDataEndsWithTheContext(t *testing.T) {
	s := offline(t)
	folder, err := s.claim()
	check(t, err)
	defer folder.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := start(ctx, s); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestRunningFollowsThePIDFile(t *testing.T) {
	s := &Server{dir: t.TempDir()}
	if Running(s.dir) {
		t.Error("it runs in an empty folder")
	}
	writeData(t, s, "postmaster.pid", strconv.Itoa(os.Getpid())+"\nmore\n")
	if !Running(s.dir) {
		t.Error("the recorded process does not count")
	}
}

func TestWhichRefusalNeedsARestart(t *testing.T) {
	s := &Server{dir: t.TempDir()}
	for _, c := range []struct {
		code, state string
		want        bool
	}{
		{tooManyConnections, "ready", false}, {cannotConnectNow, "starting", false}, {cannotConnectNow, "stopping", true}, {"58P01", "ready", true},
	} {
		writeData(t, s, "postmaster.pid", "0\n"+c.state+"\n")
		if got := s.needsRestart(&pgconn.PgError{Code: c.code}); got != c.want {
			t.Errorf("%s while %s: got %v", c.code, c.state, got)
		}
	}
}

func TestTheLogKeepsItsEndAndPassesOnFaults(t *testing.T) {
	var text, logged bytes.Buffer
	text.WriteString("PANIC: a fault\n")
	for i := range keptLines {
		fmt.Fprintf(&text, "%d\nFATAL: the database system is starting up\n", i)
	}
	var output serverOutput
	output.read(&text, slog.New(slog.NewTextHandler(&logged, nil)))
	if len(output.tail) != keptLines || output.tail[0] != "0" || strings.Count(logged.String(), "\n") != 1 || !strings.Contains(logged.String(), "PANIC") {
		t.Errorf("kept %q, and logged %s", output.tail, &logged)
	}
}

func TestADownloadBecomesReadableButNotWritable(t *testing.T) {
	dir := t.TempDir()
	outside := filepath.Join(t.TempDir(), "outside")
	check(t, os.WriteFile(outside, nil, 0o600))
	check(t, os.Symlink(outside, filepath.Join(dir, "link")))
	check(t, os.WriteFile(filepath.Join(dir, "program"), nil, 0o700))
	check(t, os.WriteFile(filepath.Join(dir, "text"), nil, 0o600))
	check(t, makeReadable(dir))
	for name, want := range map[string]os.FileMode{"program": 0o755, "text": 0o644, "link": 0o600} {
		info, err := os.Stat(filepath.Join(dir, name))
		check(t, err)
		if got := info.Mode().Perm(); got != want {
			t.Errorf("%s has the mode %v, want %v", name, got, want)
		}
	}
}

func TestAServerWhoseFolderHasGoneReportsIt(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "gone")
	s := &Server{dir: dir, socketDir: filepath.Join(dir, "run"), log: slog.New(slog.DiscardHandler)}
	_, claimErr := s.claim()
	_, _, logErr := s.followLog()
	for step, err := range map[string]error{
		"restart": s.ensureRunning(t.Context()), "claim": claimErr, "adopt": s.adopt(), "log": logErr, "flush": flush(dir),
	} {
		if !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: got %v", step, err)
		}
	}
	wantError(t, s.CreateDatabase(t.Context(), "data"), "create database data")
	check(t, s.endRecorded())
}

func TestACanceledSearchForProgramsDownloadsNothing(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cause := errors.New("interrupted")
	cancel(cause)
	if _, err := offline(t).findBinaries(ctx, noData); !errors.Is(err, cause) || strings.Contains(err.Error(), "Install") {
		t.Errorf("got %v", err)
	}
}

func TestAProgramThatTellsNoVersionIsPassedOver(t *testing.T) {
	working := installation(t, "16.4")
	expectBinaries(t, offline(t, installation(t, "unknown"), working), noData, working)
}
