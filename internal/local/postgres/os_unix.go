//go:build unix

package postgres

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"github.com/drover/drover/internal/local/child"
)

type shutdownMode = syscall.Signal

const (
	fastShutdown      = syscall.SIGINT
	immediateShutdown = syscall.SIGQUIT

	// maxSocketPath is macOS's limit; Linux allows four bytes more.
	maxSocketPath = 103
)

func (s *Server) requestShutdown(pid int, mode shutdownMode) error {
	// A frozen server acts on the request only once it is woken.
	return errors.Join(syscall.Kill(pid, mode), syscall.Kill(pid, syscall.SIGCONT))
}

// claim opens and locks the folder. Every Postgres process inherits the lock, so
// the kernel frees it exactly when the last has ended, whatever a pid file says.
func (s *Server) claim() (*os.File, error) {
	folder, err := os.Open(s.dir)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(folder.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		folder.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, errInUse
		}
		return nil, fmt.Errorf("lock the folder: %w", err)
	}
	return folder, nil
}

// childView is the path by which Postgres's programs reach dir.
func childView(dir string) (string, error) {
	closed := closedAncestor(dir)
	switch {
	case closed == "":
		return dir, nil
	case runtime.GOOS == "linux":
		// The claimed folder that they inherit, which needs no permission on the folders above it.
		return "/proc/self/fd/3", nil
	}
	return "", closedError(closed)
}

// closedAncestor is a folder on the way to dir that root's unprivileged child could not pass through, or "".
func closedAncestor(dir string) string {
	if os.Geteuid() != 0 {
		return ""
	}
	for ; dir != "/"; dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.Mode()&0o001 == 0 {
			return dir
		}
	}
	return ""
}

// socketDir is inside dir, unless that path is too long for a socket or has a
// comma, which separates hosts in a connection string. It does not follow TMPDIR,
// which can differ from one start to the next.
func socketDir(dir string) string {
	inside := filepath.Join(dir, "run")
	if len(filepath.Join(inside, socketName)) <= maxSocketPath && !strings.Contains(inside, ",") {
		return inside
	}
	sum := sha256.Sum256([]byte(dir))
	return fmt.Sprintf("/tmp/drover-%d-%x", os.Geteuid(), sum[:8])
}

// makeSocketDir refuses a folder that someone else put there first: its permissions are the only authentication.
func makeSocketDir(dir string) error {
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	parent, err := os.Stat(filepath.Dir(dir))
	if err != nil {
		return err
	}
	shared := parent.Mode()&0o022 != 0
	if !info.IsDir() || shared && !ours(info.Sys().(*syscall.Stat_t).Uid) {
		return fmt.Errorf("%s is needed for the socket but is not a folder of this user's; remove it, or choose a shorter DROVER_HOME", dir)
	}
	return os.Chmod(dir, 0o700)
}

// ours reports whether uid is this process's user, or the one that it runs Postgres as.
func ours(uid uint32) bool {
	var cmd exec.Cmd
	if child.UnprivilegedAs(account, &cmd) == nil && cmd.SysProcAttr != nil && cmd.SysProcAttr.Credential.Uid == uid {
		return true
	}
	return int(uid) == os.Geteuid()
}

// openPipe opens a named pipe, so that a later process can pick up an adopted
// Postgres's log. While there is no reader, Postgres's writes fail and it goes on.
func openPipe(path string) (reader, writer *os.File, err error) {
	if err := syscall.Mkfifo(path, 0o600); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, nil, &fs.PathError{Op: "create", Path: path, Err: err}
	}
	// Opening must not wait for a writer, but reading must: macOS cannot poll a named pipe.
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	err = syscall.SetNonblock(fd, false)
	reader = os.NewFile(uintptr(fd), path)
	if err == nil {
		writer, err = os.OpenFile(path, os.O_WRONLY, 0)
	}
	if err != nil {
		reader.Close()
		return nil, nil, err
	}
	return reader, writer, nil
}

// flush is the fsync that Postgres itself uses. On macOS, File.Sync also empties the drive's cache each time.
func flush(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	// Some file systems cannot flush a folder, and say so with EINVAL.
	if err := syscall.Fsync(int(file.Fd())); err != nil && !errors.Is(err, syscall.EINVAL) {
		return &fs.PathError{Op: "flush", Path: path, Err: err}
	}
	return nil
}
