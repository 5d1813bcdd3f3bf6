//go:build unix

package postgres

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// installation is a folder of programs that only tell their version.
func installation(t *testing.T, version string, extensions ...string) string {
	return installAt(t, publicDir(t), version, extensions...)
}

func publicDir(t *testing.T) string {
	dir := filepath.Dir(newDir(t))
	check(t, os.Chmod(dir, 0o755))
	return dir
}

func installAt(t *testing.T, prefix, version string, extensions ...string) string {
	bin, share := filepath.Join(prefix, "bin"), filepath.Join(prefix, "share", "pgsql", "extension")
	check(t, os.MkdirAll(bin, 0o755))
	check(t, os.MkdirAll(share, 0o755))
	for _, name := range []string{"postgres", "initdb"} {
		check(t, os.WriteFile(filepath.Join(bin, name), fmt.Appendf(nil, "#!/bin/sh\necho '%s (PostgreSQL) %s'\n", name, version), 0o755))
	}
	for _, name := range extensions {
		check(t, os.WriteFile(filepath.Join(share, name+".control"), nil, 0o644))
	}
	return bin
}

// offline is a server whose downloads fail.
func offline(t *testing.T, binDirs ...string) *Server {
	mirror := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(mirror.Close)
	return &Server{dir: publicDir(t), source: source{binDirs: binDirs, mirror: mirror.URL}, log: slog.New(slog.DiscardHandler)}
}

func expectBinaries(t *testing.T, s *Server, major int, want string) {
	t.Helper()
	if got, err := s.findBinaries(t.Context(), major); err != nil || got != want {
		t.Errorf("version %d: got %s, %v; want %s", major, got, err, want)
	}
}

func TestAnInstallationWithoutContribIsTheLastChoice(t *testing.T) {
	bare, whole := installation(t, "17.2", "plpgsql"), installation(t, "16.4", "plpgsql", "btree_gin")
	expectBinaries(t, offline(t, bare, whole), noData, whole)
	expectBinaries(t, offline(t, bare, whole), 17, bare)
}

func TestABuildOfAnEarlierPinIsUsed(t *testing.T) {
	s := offline(t)
	const name = "postgresql-17.2.0-x86_64-unknown-linux-gnu"
	cached := installAt(t, filepath.Join(s.dir, cacheName, name+"-0123456789abcdef", name), "17.2")
	installAt(t, filepath.Join(s.dir, cacheName, ".install-1", name), "17.2")
	expectBinaries(t, s, 17, cached)
}

func TestBinariesMatchTheData(t *testing.T) {
	old, newest, middle := installation(t, "14.9"), installation(t, "18beta1"), installation(t, "16.2 (Debian 16.2-1)")
	s := offline(t, t.TempDir(), old, newest, middle)
	expectBinaries(t, s, noData, newest)
	expectBinaries(t, s, 16, middle)
}

func TestABadDownloadEndsWithTheInstallCommand(t *testing.T) {
	dir := newDir(t)
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !Downloading(dir) {
			t.Error("the download is not announced")
		}
		fmt.Fprint(w, "not Postgres")
	}))
	defer mirror.Close()
	_, err := start(t.Context(), &Server{dir: dir, source: source{mirror: mirror.URL}, log: slog.New(slog.DiscardHandler)})
	cause := "SHA-256"
	if tooOld := checkSystem(t.Context()); tooOld != nil {
		cause = tooOld.Error()
	}
	for _, want := range []string{thisSystem().installCommand(noData), "DROVER_DATABASE_URL", cause} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want mention of %q", err, want)
		}
	}
	if Downloading(dir) {
		t.Error("the download is still announced")
	}
}
