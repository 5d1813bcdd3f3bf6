package child

import "golang.org/x/sys/unix"

func zombie(pid int) bool {
	const szomb = 5 // <sys/proc.h>
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	return err == nil && info.Proc.P_stat == szomb
}
