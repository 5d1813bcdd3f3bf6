//go:build unix

package disk

import "syscall"

// Measure returns the space of the file system that holds dir.
func Measure(dir string) (Space, error) {
	var stat syscall.Statfs_t
	err := syscall.Statfs(dir, &stat)
	block := uint64(stat.Bsize)
	return Space{Total: int64(stat.Blocks * block), Free: int64(stat.Bavail * block)}, err
}
