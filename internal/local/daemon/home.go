// Package daemon is the local server as a client sees it: its home folder, and
// how it is found, started in the background and ended.
package daemon

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/drover/drover/internal/local/access"
	"github.com/drover/drover/internal/local/disk"
	"github.com/drover/drover/internal/node/config"
)

// Home is the folder of one installation.
type Home string

// FindHome returns the home at path, or the user's if path is empty.
func FindHome(path string) (Home, error) {
	if path != "" {
		absolute, err := filepath.Abs(path)
		return Home(absolute), err
	}
	// Postgres runs as another user then, who cannot enter root's own folder.
	if os.Geteuid() == 0 {
		return "/var/lib/drover", nil
	}
	return userHome(runtime.GOOS)
}

// userHome is where an operating system keeps a user's data.
func userHome(system string) (Home, error) {
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w; set DROVER_HOME", err)
	}
	data := os.Getenv("XDG_DATA_HOME")
	switch {
	case system == "darwin":
		data = filepath.Join(user, "Library", "Application Support")
	case system == "windows":
		data = os.Getenv("LocalAppData")
	case !filepath.IsAbs(data):
		data = filepath.Join(user, ".local", "share")
	}
	return Home(filepath.Join(data, "drover")), nil
}

// Path returns the path of something in the home.
func (h Home) Path(name string) string { return filepath.Join(string(h), name) }

// Create makes the home if it is missing. Others may pass through it only under
// root, for Postgres to reach its own folder. Every file in it is private.
func (h Home) Create() error {
	h.makeRoom()
	mode := os.FileMode(0o700)
	if os.Geteuid() == 0 {
		mode = 0o711
	}
	err := os.MkdirAll(string(h), mode)
	if info, statErr := os.Stat(string(h)); err == nil && statErr == nil && info.Mode().Perm() != mode {
		_ = os.Chmod(string(h), mode) // a mounted volume may be another user's
	}
	if err != nil {
		return fmt.Errorf("%w; set DROVER_HOME to a folder that you can write", err)
	}
	return nil
}

// PostgresDir is the folder of the embedded Postgres.
func (h Home) PostgresDir() string { return h.Path("postgres") }

// Reserve is the space that the embedded Postgres keeps for a full disk.
func (h Home) Reserve() disk.Reserve { return disk.ReserveIn(h.PostgresDir()) }

// makeRoom lets the home's own files be written on a full disk.
func (h Home) makeRoom() { _ = h.Reserve().ReleaseLittle() } // there may be none, and the write then says what is wrong

// write replaces a private file, whole or not at all.
func (h Home) write(name string, data []byte) error {
	h.makeRoom()
	file, err := os.CreateTemp(string(h), name+".*")
	if err == nil {
		defer os.Remove(file.Name())
		_, err = file.Write(data)
		err = errors.Join(err, file.Sync(), file.Close())
		if err == nil {
			return os.Rename(file.Name(), h.Path(name))
		}
	}
	return fmt.Errorf("%w; free some disk space, or set DROVER_HOME to a folder that you can write", err)
}

// The files that hold a home's generated secrets.
const (
	TokenFile = "token"
	KeyFile   = "secret-key"
)

// ReadSecret returns the secret in a file, or "".
func (h Home) ReadSecret(name string) string {
	text, _ := os.ReadFile(h.Path(name)) // callers say what to do without one
	return strings.TrimSpace(string(text))
}

// Secret returns the secret in a file, which it makes at first use. Only the
// holder of the server's lock may call it.
func (h Home) Secret(name string) (string, error) {
	if secret := h.ReadSecret(name); secret != "" {
		return secret, nil
	}
	// A key that is replaced takes stored credentials with it.
	if _, err := os.Lstat(h.Path(name)); !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s is empty or unreadable; restore it, or delete it to have a new one made", h.Path(name))
	}
	secret := "drv_" + rand.Text()
	return secret, h.write(name, []byte(secret+"\n"))
}

// Info is what a ready server tells the clients and workers of its home.
type Info struct {
	PID       int    `json:"pid"`
	Version   string `json:"version"`
	APIURL    string `json:"apiUrl"`
	UIURL     string `json:"uiUrl"`
	SignInURL string `json:"signInUrl"`
	// Given are its settings, with the secrets that it generated.
	Given       config.Given  `json:"given"`
	DatabaseURL string        `json:"databaseUrl"`
	Temporal    access.Access `json:"temporal"`
}

// Token is the operator's bearer token.
func (i *Info) Token() string { return i.Given["DROVER_OPERATOR_TOKEN"] }

const infoFile = "server.json"

func (h Home) readInfo() (*Info, error) {
	text, err := os.ReadFile(h.Path(infoFile))
	if err != nil {
		return nil, err
	}
	info := &Info{}
	if err := json.Unmarshal(text, info); err != nil {
		return nil, fmt.Errorf("reading %s: %w", h.Path(infoFile), err)
	}
	return info, nil
}

// SignInPage returns a private file that leads a browser to url. Given on a
// command line, the secret in url could be read by other users.
func (h Home) SignInPage(url string) (string, error) {
	const name = "ui.html"
	return h.Path(name), h.write(name, []byte(`<!doctype html><meta http-equiv="refresh" content="0;url=`+html.EscapeString(url)+`">`))
}
