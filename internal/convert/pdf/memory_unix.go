//go:build unix

package pdf

import "syscall"

// mapMemory takes zeroed pages from the system, which gets them back at once with unmap.
// On Go's heap all of them would count toward its limit, used or not.
func mapMemory(size int) (space []byte, unmap func(), err error) {
	space, err = syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	// Unmapping fails only for what is not mapped.
	return space, func() { _ = syscall.Munmap(space) }, err
}
