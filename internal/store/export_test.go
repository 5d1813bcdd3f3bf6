package store

import (
	"testing"

	"github.com/drover/drover/internal/testing/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	BlockRows   = blockRows
	ExpireBatch = expireBatch
	FewRows     = fewRows
	PartLength  = partLength
	RoomLock    = roomLock
)

// ProbeAlways keeps DiskFull from repeating its last answer.
func (s *Monitor) ProbeAlways() { s.probeDue.Every = 1 }

// must is for calls whose failure is not what a test is about.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
