//go:build unix

package child

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestAnUnreapedProcessIsNotAlive(t *testing.T) {
	cmd := exec.Command("sleep", "60")
	Detach(cmd)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = cmd.Wait() }()
	pid := cmd.Process.Pid
	if group, _ := syscall.Getpgid(pid); group != pid || !Alive(pid) {
		t.Errorf("process %d: group %d, alive %v; want its own group, alive", pid, group, Alive(pid))
	}
	if err := cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(10 * time.Second); Alive(pid); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("a killed process still counts as alive")
		}
	}
	if Alive(0) || Alive(-1) {
		t.Error("a process group counts as a process")
	}
}

func TestUnprivilegedOwnsItsFolderAndNothingLinkedFromIt(t *testing.T) {
	dir, outside := t.TempDir(), t.TempDir()
	if err := os.Symlink(outside, filepath.Join(dir, "link")); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("id", "-u")
	if err := Unprivileged(cmd, dir); err != nil {
		t.Fatal(err)
	}
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	if uid := strings.TrimSpace(string(out)); uid == "0" || uid != owner(t, dir) {
		t.Errorf("ran as user %s, and the folder belongs to %s", uid, owner(t, dir))
	}
	if got := owner(t, outside); got != strconv.Itoa(os.Geteuid()) {
		t.Errorf("a linked folder now belongs to %s", got)
	}
}

func owner(t *testing.T, path string) string {
	t.Helper()
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	return strconv.Itoa(int(info.Sys().(*syscall.Stat_t).Uid))
}

func TestAnUnknownAccountOrRootIsNeverChosen(t *testing.T) {
	if got := credential("no-such-account", "root"); got.Uid != nobodyID || got.Gid != nobodyID {
		t.Errorf("got %+v", got)
	}
}

func TestAMissingFolderCannotBeHandedOver(t *testing.T) {
	if err := chownTree(filepath.Join(t.TempDir(), "missing"), credential()); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
