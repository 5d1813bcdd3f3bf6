package postgres

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
	"golang.org/x/mod/semver"
)

const (
	// downloadedMajor is fetched when there is neither data nor an installation.
	downloadedMajor = 17
	cacheName       = "programs"
	// downloadingName is a file that exists during a download, for the command that waits on the server.
	downloadingName = "downloading"
)

var pinnedBuilds = map[int]embedded.PostgresVersion{15: embedded.V15, 16: embedded.V16, 17: embedded.V17, 18: embedded.V18}

// Downloading reports whether Postgres's programs are being downloaded to dir.
func Downloading(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, downloadingName))
	return err == nil
}

// cachedDirs are the programs that this or any other version of Drover has downloaded.
func (s *Server) cachedDirs() []string {
	cache := filepath.Join(s.dir, cacheName)
	// Not filepath.Glob, which would read the home's own name as a pattern.
	dirs, _ := fs.Glob(os.DirFS(cache), "postgresql-*/postgresql-*/bin")
	for i, dir := range dirs {
		dirs[i] = filepath.Join(cache, dir)
	}
	slices.Reverse(dirs)
	return dirs
}

// requirement is the oldest system that the downloaded builds run on.
type requirement struct {
	name, oldest string
	// command prints the system's version as its last word.
	command []string
}

var requirements = map[string]requirement{
	"linux":  {"glibc", "2.36", []string{"getconf", "GNU_LIBC_VERSION"}},
	"darwin": {"macOS", "15", []string{"sw_vers", "-productVersion"}},
}

// check passes a version that it cannot read: musl has a build of its own.
func (r requirement) check(output string) error {
	output = strings.TrimSpace(output)
	version := output[strings.LastIndex(output, " ")+1:]
	if semver.IsValid("v"+version) && semver.Compare("v"+version, "v"+r.oldest) < 0 {
		return fmt.Errorf("it needs %s %s, and this system has %s", r.name, r.oldest, version)
	}
	return nil
}

func checkSystem(ctx context.Context) error {
	r, known := requirements[runtime.GOOS]
	if !known {
		return nil
	}
	output, _ := exec.CommandContext(ctx, r.command[0], r.command[1:]...).Output() // running the download is the last check
	return r.check(string(output))
}

// download fetches a build whose checksum the library pins, unless it is already in the folder.
func (s *Server) download(ctx context.Context, major int) (string, error) {
	if major == noData {
		major = downloadedMajor
	}
	version, known := pinnedBuilds[major]
	if !known {
		return "", fmt.Errorf("no build of Postgres %d is known", major)
	}
	if err := checkSystem(ctx); err != nil {
		return "", err
	}
	s.log.Info("downloading Postgres", "version", string(version))
	if err := os.WriteFile(filepath.Join(s.dir, downloadingName), nil, 0o600); err != nil {
		return "", err
	}
	cache := filepath.Join(s.dir, cacheName)
	provider := embedded.DownloadProvider{CacheDir: cache, BaseURL: s.source.mirror, Client: downloadClient()}
	installation, err := provider.Acquire(ctx, embedded.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return "", err
	}
	// The lease guards a shared cache against cleaning, and this one is not shared.
	if err := errors.Join(installation.Release(), makeReadable(cache)); err != nil {
		return "", err
	}
	dir := filepath.Join(installation.Dir, "bin")
	if closed := closedAncestor(dir); closed != "" {
		return "", closedError(closed)
	}
	_, err = installedVersion(ctx, dir)
	return dir, err
}

// downloadClient gives up soon on a network that drops packets, so that the install hint is seen.
func downloadClient() *http.Client {
	const timeout = 10 * time.Second
	return &http.Client{Timeout: 10 * time.Minute, Transport: &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: timeout}).DialContext,
		TLSHandshakeTimeout:   timeout,
		ResponseHeaderTimeout: timeout,
		DisableKeepAlives:     true,
	}}
}

// makeReadable lets the unprivileged user run what root unpacked for itself alone.
func makeReadable(dir string) error {
	return filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type() == fs.ModeSymlink {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		owner := info.Mode().Perm() & 0o500
		return os.Chmod(path, info.Mode().Perm()|owner>>3|owner>>6)
	})
}

func closedError(dir string) error {
	return fmt.Errorf("under root, Postgres runs as an unprivileged user, who cannot pass through %s: "+
		"run `chmod o+x %q`, or set DROVER_HOME to a folder such as /var/lib/drover", dir, dir)
}
