package pdf

// sandboxMemory is the memory of one instance. It grows in place, in address space
// that costs nothing until it is used.
type sandboxMemory struct {
	space []byte
	size  uint64
	draw  func(n int64) error
	// exhausted is set once PDFium has asked for more than the space.
	exhausted bool
}

// Reallocate returns nil to refuse.
func (m *sandboxMemory) Reallocate(size uint64) []byte {
	if size > uint64(len(m.space)) {
		m.exhausted = true
		return nil
	}
	// wazero panics if the first size is refused, so startBytes has paid for that.
	if m.size > 0 && m.draw(int64(size-m.size)) != nil {
		return nil
	}
	m.size = size
	return m.space[:size:size]
}

// Free leaves the space to its owner: wazero calls it on an interrupt, while go-pdfium
// may still read the memory.
func (*sandboxMemory) Free() {}
