package daemon

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestAWaitingClientHearsOfADownload(t *testing.T) {
	home := Home(t.TempDir())
	server, err := home.Lock(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer server.Release()
	if err := os.MkdirAll(filepath.Join(home.PostgresDir(), "downloading"), 0o700); err != nil {
		t.Fatal(err)
	}
	var steps []Step
	info, err := home.Ensure(t.Context(), func(step Step) {
		steps = append(steps, step)
		if err := server.Announce(Info{PID: 7}); err != nil {
			t.Error(err)
		}
	})
	if err != nil || info.PID != 7 || !slices.Equal(steps, []Step{Downloading}) {
		t.Errorf("got %+v, %v, after the steps %v", info, err, steps)
	}
}
