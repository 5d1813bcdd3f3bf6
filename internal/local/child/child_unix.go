//go:build unix

package child

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"strconv"
	"syscall"
)

// nobodyID is the kernel's own id for an unmapped user, for images that have no user database.
const nobodyID = 65534

// UnprivilegedAs is [Unprivileged] with a preferred account, so that programs
// which should not read each other's files need not share one. It uses "nobody"
// where that account does not exist.
func UnprivilegedAs(account string, cmd *exec.Cmd, ownedDirs ...string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	owner := credential(account, "nobody")
	for _, dir := range ownedDirs {
		if err := chownTree(dir, owner); err != nil {
			return fmt.Errorf("hand %s to user %d: %w", dir, owner.Uid, err)
		}
	}
	attributes(cmd).Credential = owner
	return nil
}

// Detach gives cmd a session of its own, so that it outlives this process and the terminal's Ctrl-C.
func Detach(cmd *exec.Cmd) {
	attributes(cmd).Setsid = true
}

// Alive reports whether the process exists and has not ended. A zombie has
// ended: in a container, nothing may ever reap it.
func Alive(pid int) bool {
	if pid <= 0 {
		return false
	}
	err := syscall.Kill(pid, 0)
	return (err == nil || errors.Is(err, syscall.EPERM)) && !zombie(pid)
}

func attributes(cmd *exec.Cmd) *syscall.SysProcAttr {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	return cmd.SysProcAttr
}

// credential is that of the first account that exists and is not root.
func credential(accounts ...string) *syscall.Credential {
	for _, name := range accounts {
		account, err := user.Lookup(name)
		if err != nil {
			continue
		}
		// Signed, because macOS writes nobody's id as -2.
		uid, uidErr := strconv.ParseInt(account.Uid, 10, 64)
		gid, gidErr := strconv.ParseInt(account.Gid, 10, 64)
		if uidErr == nil && gidErr == nil && uid != 0 {
			return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		}
	}
	return &syscall.Credential{Uid: nobodyID, Gid: nobodyID}
}

// chownTree works through an os.Root, so that a link left in dir by its last owner leads nowhere else.
func chownTree(dir string, owner *syscall.Credential) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return fs.WalkDir(root.FS(), ".", func(path string, _ fs.DirEntry, err error) error {
		if err == nil {
			err = root.Lchown(path, int(owner.Uid), int(owner.Gid))
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
}
