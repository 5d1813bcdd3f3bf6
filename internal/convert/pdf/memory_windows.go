package pdf

// mapMemory uses Go's heap, since Windows commits a mapping whole in any case.
func mapMemory(size int) (space []byte, unmap func(), err error) {
	return make([]byte, size), func() {}, nil
}
