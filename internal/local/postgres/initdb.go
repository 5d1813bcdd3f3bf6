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
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
)

// noData is the version of data that does not exist yet.
const noData = 0

// dataVersion is the major version of Postgres that wrote the data.
func dataVersion(data string) (int, error) {
	if _, err := os.Stat(data); errors.Is(err, fs.ErrNotExist) {
		return noData, nil
	}
	text, err := os.ReadFile(filepath.Join(data, "PG_VERSION"))
	if err == nil {
		var major int
		major, err = strconv.Atoi(strings.TrimSpace(string(text)))
		if err == nil {
			return major, nil
		}
	}
	return 0, fmt.Errorf("%s is not readable Postgres data; restore it from a backup, or move it away to start empty: %w", data, err)
}

// initialize creates the data under another name and renames it once it is on
// disk, so that an interruption leaves nothing that looks like a database.
func (s *Server) initialize(ctx context.Context, folder *os.File, seenAs string) error {
	staging := filepath.Join(s.dir, stagingName)
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	if err := os.Mkdir(staging, 0o700); err != nil {
		return err
	}
	cmd := exec.CommandContext(ctx, filepath.Join(s.binDir, "initdb"),
		"--pgdata", filepath.Join(seenAs, stagingName), "--username", superuser,
		"--auth-local=trust", "--auth-host=reject",
		"--encoding=UTF8", "--locale=C", "--lc-ctype="+unicodeLocale(), "--text-search-config=english",
		"--no-sync", "--no-instructions")
	if err := prepare(cmd, folder, staging); err != nil {
		return err
	}
	cmd.Env = append(cmd.Env, "TZ=UTC") // spares it a search through every time zone
	var stderr strings.Builder
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		return errors.Join(context.Cause(ctx), failure("initdb", err, stderr.String()))
	}
	if !s.disposable {
		if err := flushTree(staging); err != nil {
			return err
		}
	}
	if err := os.Rename(staging, filepath.Join(s.dir, dataName)); err != nil {
		return err
	}
	return flush(s.dir)
}

// unicodeLocale lets search fold the case of letters beyond ASCII. Sorting stays
// by byte, which is fast and cannot change with the operating system.
func unicodeLocale() string {
	switch runtime.GOOS {
	case "darwin":
		return "en_US.UTF-8"
	case "windows":
		return "en-US"
	}
	return "C.UTF-8"
}

// flushTree flushes many files at once, so that they share the disk's round
// trips. initdb flushes its thousand files in turn, which takes seconds.
func flushTree(dir string) error {
	var group errgroup.Group
	group.SetLimit(64)
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err == nil {
			group.Go(func() error { return flush(path) })
		}
		return err
	})
	return errors.Join(err, group.Wait())
}
