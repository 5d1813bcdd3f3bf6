//go:build !linux

package fair

// lowerThreadPriority does nothing where a nice value is the whole process's.
func lowerThreadPriority() {}
