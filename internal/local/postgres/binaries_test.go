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
func installation(t *testing.T, version string) string {
	dir := filepath.Dir(newDir(t))
	check(t, os.Chmod(dir, 0o755))
	for _, name := range []string{"postgres", "initdb"} {
		check(t, os.WriteFile(filepath.Join(dir, name), fmt.Appendf(nil, "#!/bin/sh\necho '%s (PostgreSQL) %s'\n", name, version), 0o755))
	}
	return dir
}

func TestBinariesMatchTheData(t *testing.T) {
	old, newest, middle := installation(t, "14.9"), installation(t, "18beta1"), installation(t, "16.2 (Debian 16.2-1)")
	s := &Server{source: source{binDirs: []string{t.TempDir(), old, newest, middle}}}
	for major, want := range map[int]string{noData: newest, 16: middle} {
		if got, err := s.findBinaries(t.Context(), major); err != nil || got != want {
			t.Errorf("version %d: got %s, %v; want %s", major, got, err, want)
		}
	}
}

func TestABadDownloadEndsWithTheInstallCommand(t *testing.T) {
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "not Postgres") }))
	defer mirror.Close()
	_, err := start(t.Context(), &Server{dir: newDir(t), source: source{mirror: mirror.URL}, log: slog.New(slog.DiscardHandler)})
	for _, want := range []string{"install postgresql", "DROVER_DATABASE_URL", "SHA-256"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want mention of %q", err, want)
		}
	}
}
