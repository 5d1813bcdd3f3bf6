//go:build unix

package postgres

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/drover/drover/internal/local/child"
)

const crashDirVariable = "POSTGRES_TEST_CRASH_DIR"

// TestMain doubles as a server that starts Postgres and ends without stopping it.
func TestMain(m *testing.M) {
	if dir := os.Getenv(crashDirVariable); dir != "" {
		if _, err := Start(context.Background(), dir, slog.Default()); err != nil {
			panic(err)
		}
		return
	}
	m.Run()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newDir is short. On Linux it stays private, which an unprivileged Postgres must cope with.
func newDir(t testing.TB) string {
	dir, err := os.MkdirTemp("/tmp", "pg")
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	if _, err := childView(dir); err != nil {
		check(t, os.Chmod(dir, passable))
	}
	return filepath.Join(dir, "postgres")
}

func mustStart(t testing.TB, dir string) *Server {
	t.Helper()
	s, err := Start(t.Context(), dir, slog.New(slog.DiscardHandler))
	check(t, err)
	t.Cleanup(func() { check(t, s.Stop()) })
	return s
}

// ask runs the statement on a new connection, waiting for the server to be there.
func ask(t *testing.T, url, statement string) string {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	for deadline := time.Now().Add(time.Minute); err != nil && time.Now().Before(deadline); time.Sleep(pollInterval) {
		conn, err = pgx.Connect(t.Context(), url)
	}
	check(t, err)
	defer conn.Close(t.Context())
	results, err := conn.PgConn().Exec(t.Context(), statement).ReadAll()
	check(t, err)
	return string(results[len(results)-1].Rows[0][0])
}

func pidOf(t *testing.T, s *Server) int {
	t.Helper()
	pid, err := s.recordedPID()
	check(t, err)
	return pid
}

func TestDataAndURLOutliveARestart(t *testing.T) {
	for _, name := range []string{"plain", `a b+"c'é%`, "a,b", strings.Repeat("long", 30)} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(newDir(t), name)
			s := mustStart(t, dir)
			for range 2 {
				check(t, s.CreateDatabase(t.Context(), "my data"))
			}
			url, pid := s.URL("my data"), pidOf(t, s)
			ask(t, url, "CREATE TABLE kept AS SELECT 'É' AS letter; SELECT 1")
			check(t, s.Stop())
			if child.Alive(pid) {
				t.Error("Postgres outlived Stop")
			}
			if again := mustStart(t, dir).URL("my data"); again != url {
				t.Fatalf("%s became %s", url, again)
			}
			if got := ask(t, url, "SELECT lower(letter) FROM kept"); got != "é" {
				t.Errorf("got %q", got)
			}
		})
	}
}

func TestItIsDurablePrivateAndSupervised(t *testing.T) {
	dir := newDir(t)
	// What an interrupted initdb leaves.
	check(t, os.MkdirAll(filepath.Join(dir, stagingName, "base"), 0o700))
	s := mustStart(t, dir)
	url := s.URL("postgres")
	for setting, want := range map[string]string{"fsync": "on", "synchronous_commit": "on", "server_encoding": "UTF8", "listen_addresses": ""} {
		if got := ask(t, url, "SHOW "+setting); got != want {
			t.Errorf("%s is %q, want %q", setting, got, want)
		}
	}
	if info, err := os.Stat(s.socketDir); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("socket folder: %v, %v", info, err)
	}
	ask(t, url, "CREATE TABLE kept AS SELECT 7 AS n; SELECT 1")
	kill(t, pidOf(t, s))
	if got := ask(t, url, "SELECT n FROM kept"); got != "7" {
		t.Errorf("got %q", got)
	}
}

func kill(t *testing.T, pid int) {
	t.Helper()
	check(t, syscall.Kill(pid, syscall.SIGKILL))
	for child.Alive(pid) {
		time.Sleep(time.Millisecond)
	}
}

// crash leaves an orphaned Postgres in dir and returns its pid.
func crash(t *testing.T, dir string) int {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	cmd := exec.Command(self)
	cmd.Env = append(os.Environ(), crashDirVariable+"="+dir)
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	return pidOf(t, &Server{dir: dir})
}

func TestAnOrphanIsAdoptedAndSupervised(t *testing.T) {
	dir := newDir(t)
	orphan := crash(t, dir)
	s := mustStart(t, dir)
	if pidOf(t, s) != orphan {
		t.Error("the running Postgres was replaced")
	}
	kill(t, orphan)
	ask(t, s.URL("postgres"), "SELECT 1")
}

func TestAReusedPIDIsNeitherTrustedNorSignalled(t *testing.T) {
	dir := newDir(t)
	orphan := crash(t, dir)
	kill(t, orphan)
	bystander := exec.Command("sleep", "120")
	check(t, child.UnprivilegedAs(account, bystander))
	check(t, bystander.Start())
	defer func() { _, _ = bystander.Process.Kill(), bystander.Wait() }()
	pidFile := (&Server{dir: dir}).pidFile()
	text, err := os.ReadFile(pidFile)
	check(t, err)
	_, rest, _ := strings.Cut(string(text), "\n")
	check(t, os.WriteFile(pidFile, fmt.Appendf(nil, "%d\n%s", bystander.Process.Pid, rest), 0o600))

	check(t, mustStart(t, dir).Stop())
	if !child.Alive(bystander.Process.Pid) {
		t.Error("another process was ended")
	}
}

func TestAFailedStartSaysWhy(t *testing.T) {
	dir := newDir(t)
	check(t, mustStart(t, dir).Stop())
	for _, c := range []struct{ file, text, want string }{
		{"postgresql.auto.conf", "no_such_setting = 1", `unrecognized configuration parameter "no_such_setting"`},
		{"PG_VERSION", "99", "written by Postgres 99, which is not installed"},
		{"PG_VERSION", "", "restore it from a backup"},
	} {
		check(t, os.WriteFile(filepath.Join(dir, dataName, c.file), []byte(c.text), 0o600))
		if _, err := Start(t.Context(), dir, slog.Default()); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestALinkIsNoSocketFolder(t *testing.T) {
	link := filepath.Join(t.TempDir(), "run")
	check(t, os.Symlink(t.TempDir(), link))
	if makeSocketDir(link) == nil {
		t.Error("accepted")
	}
}

func BenchmarkFirstStart(b *testing.B) {
	for b.Loop() {
		check(b, mustStart(b, newDir(b)).Stop())
	}
}
