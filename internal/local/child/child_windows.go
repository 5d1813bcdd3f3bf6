package child

import (
	"errors"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// UnprivilegedAs does nothing on Windows, which has no root user.
func UnprivilegedAs(string, *exec.Cmd, ...string) error { return nil }

// Detach takes cmd off this console, so that it outlives this process and the terminal's Ctrl-C.
func Detach(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.CreationFlags |= windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW
}

// Alive reports whether the process exists and has not ended.
func Alive(pid int) bool {
	if pid <= 0 {
		return false
	}
	process, err := windows.OpenProcess(windows.SYNCHRONIZE, false, uint32(pid))
	if err != nil {
		return errors.Is(err, windows.ERROR_ACCESS_DENIED)
	}
	defer windows.CloseHandle(process)
	event, err := windows.WaitForSingleObject(process, 0)
	return err == nil && event == uint32(windows.WAIT_TIMEOUT)
}
