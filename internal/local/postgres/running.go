package postgres

import "github.com/drover/drover/internal/local/child"

// Running reports whether a Postgres seems to be running in dir.
func Running(dir string) bool {
	pid, err := (&Server{dir: dir}).recordedPID()
	return err == nil && child.Alive(pid)
}
