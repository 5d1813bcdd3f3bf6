package disk

import (
	"os"
	"syscall"
)

// allocate takes space without writing it.
func allocate(file *os.File, offset, length int64) error {
	return syscall.Fallocate(int(file.Fd()), 0, offset, length)
}
