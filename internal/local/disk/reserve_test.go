package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheReserveIsGivenUpOnDemandAndRefilled(t *testing.T) {
	const total = 512 * mib
	var used int64
	r := ReserveIn(t.TempDir())
	held := func() int64 {
		info, err := os.Stat(r.path())
		if err != nil {
			return 0
		}
		return info.Size()
	}
	// Mounting a small disk takes root.
	r.measure = func(string) (Space, error) { return Space{Total: total, Free: total - used - held()}, nil }
	for _, step := range []struct {
		name              string
		do                func() error
		used, held, spare int64
	}{
		{"first start", r.Refill, 100, 64, 300},
		{"release with room", r.Release, 100, 64, 300},
		{"full, and not asked", r.Refill, 448, 64, -48},
		{"small files", r.ReleaseLittle, 448, 63, -48},
		{"a delete", r.Release, 448, 32, -48},
		{"taken back", r.Refill, 448, 60, -48},
		{"filled again", r.Release, 452, 28, -52},
		{"filled meanwhile", r.Release, 484, 0, -84},
		{"nothing left", r.Release, 512, 0, -112},
		{"a little was freed", r.Refill, 470, 38, -70},
		{"much was freed", r.Refill, 200, 64, 200},
	} {
		used = step.used * mib
		if err := step.do(); err != nil {
			t.Fatalf("%s: %v", step.name, err)
		}
		spare, err := r.Spare()
		if err != nil || held() != step.held*mib || spare != step.spare*mib {
			t.Errorf("%s: %d MiB held and %d spare (%v), want %d and %d", step.name, held()/mib, spare/mib, err, step.held, step.spare)
		}
	}
}

func TestARealDiskIsMeasured(t *testing.T) {
	space, err := Measure(t.TempDir())
	if err != nil || space.Free < mib || space.Total <= space.Free {
		t.Errorf("got %+v, %v", space, err)
	}
}

func TestAMissingFolderIsNamed(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "missing")
	r := ReserveIn(dir)
	for _, err := range []error{r.Refill(), r.Release(), r.ReleaseLittle()} {
		if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), dir) {
			t.Errorf("got %v", err)
		}
	}
}
