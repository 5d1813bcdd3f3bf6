// Package disk keeps a file of reserved space beside the embedded Postgres, so
// that starting and deleting, which both must write, work on a full disk.
package disk

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	mib = 1 << 20
	// leftFree is what Refill leaves for the small writes of a server that waits.
	leftFree = 4 * mib
)

// Space is a file system's size, and what an unprivileged user can still write to it, in bytes.
type Space struct{ Total, Free int64 }

// reserveSize is what a complete reserve holds. Half of the least is two segments of Postgres's log.
func (s Space) reserveSize() int64 { return min(max(s.Total/8, 64*mib), 256*mib) }

// margin is what crawls leave free, for the writes that go on while they wait.
func (s Space) margin() int64 { return min(max(s.Total/16, 48*mib), 256*mib) }

// Reserve is the reserved space of one folder. It is given up only for work that
// needs it, since whatever filled the disk would take that too.
type Reserve struct {
	dir     string
	measure func(dir string) (Space, error)
}

// ReserveIn returns the reserve in dir, which holds nothing before the first Refill.
func ReserveIn(dir string) Reserve { return Reserve{dir: dir, measure: Measure} }

func (r Reserve) path() string { return filepath.Join(r.dir, "reserve") }

func (r Reserve) read() (space Space, held int64, _ error) {
	space, err := r.measure(r.dir)
	if err != nil {
		return space, 0, fmt.Errorf("measure the disk of %s: %w", r.dir, err)
	}
	info, err := os.Stat(r.path())
	if errors.Is(err, fs.ErrNotExist) {
		return space, 0, nil
	} else if err != nil {
		return space, 0, err
	}
	return space, info.Size(), nil
}

// Spare is how many bytes crawls may still fill, after a complete reserve and a margin. It can be negative.
func (r Reserve) Spare() (int64, error) {
	space, held, err := r.read()
	return space.Free + held - space.reserveSize() - space.margin(), err
}

// Release frees enough for Postgres to recover or to delete, unless that much is free.
func (r Reserve) Release() error {
	space, held, err := r.read()
	if err != nil {
		return err
	}
	return r.shrink(held, space.reserveSize()/2-space.Free)
}

// ReleaseLittle is Release for a few small files.
func (r Reserve) ReleaseLittle() error {
	space, held, err := r.read()
	if err != nil {
		return err
	}
	return r.shrink(held, mib-space.Free)
}

func (r Reserve) shrink(held, by int64) error {
	if held == 0 || by <= 0 {
		return nil
	}
	if by < held && os.Truncate(r.path(), held-by) == nil {
		return nil
	}
	// A full copy-on-write file system may refuse to truncate, and still remove.
	return os.Remove(r.path())
}

// Refill makes the reserve as complete as it can. That takes back what Release freed and nothing used.
func (r Reserve) Refill() error {
	space, held, err := r.read()
	if err != nil {
		return err
	}
	more := min(space.reserveSize()-held, space.Free-leftFree)
	if more <= 0 {
		return nil
	}
	file, err := os.OpenFile(r.path(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	if allocate(file, held, more) != nil {
		// Not zeros, which take no room where files are compressed.
		_, err = io.CopyN(file, rand.Reader, more)
	}
	return errors.Join(err, file.Close())
}
