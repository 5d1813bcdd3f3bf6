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
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"time"

	embedded "github.com/fergusstrange/embedded-postgres/v2"
)

const (
	oldestMajor = 15
	// downloadedMajor is fetched when there is neither data nor an installation.
	downloadedMajor = 17
)

var versionPattern = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// source is where Postgres's programs may come from.
type source struct {
	// binDirs are searched in order.
	binDirs []string
	// mirror replaces the publisher's download address when set.
	mirror string
}

// systemSource is PATH, then the places where package managers put the server, newest first.
func systemSource() source {
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return !filepath.IsAbs(dir) })
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/libexec/postgresql*", "/usr/local/pgsql/bin",
		"/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin", "/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
		"/Applications/Postgres.app/Contents/Versions/*/bin", `C:\Program Files\PostgreSQL\*\bin`,
	} {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches)
		dirs = append(dirs, matches...)
	}
	return source{binDirs: dirs}
}

// findBinaries returns a folder of programs that can open data of the given major version.
func (s *Server) findBinaries(ctx context.Context, major int) (string, error) {
	for _, dir := range s.source.binDirs {
		if found, err := installedVersion(ctx, dir); err == nil && found >= oldestMajor && (major == noData || found == major) {
			return dir, nil
		}
	}
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	dir, err := s.download(ctx, major)
	if err == nil {
		return dir, nil
	}
	missing := fmt.Sprintf("Postgres %d or newer is not installed", oldestMajor)
	if major != noData {
		missing = fmt.Sprintf("the data was written by Postgres %d, which is not installed", major)
	}
	return "", fmt.Errorf("%s. Install it (%s), or set DROVER_DATABASE_URL to a Postgres of your own. Downloading it failed: %w",
		missing, installHint(major), err)
}

// installedVersion asks as the user who would run the server, and so passes over programs out of that user's reach.
func installedVersion(ctx context.Context, dir string) (int, error) {
	if _, err := exec.LookPath(filepath.Join(dir, "initdb")); err != nil {
		return 0, err
	}
	cmd := exec.CommandContext(ctx, filepath.Join(dir, "postgres"), "--version")
	if err := prepare(cmd, nil); err != nil {
		return 0, err
	}
	output, err := cmd.CombinedOutput()
	match := versionPattern.FindSubmatch(output)
	if match == nil {
		return 0, failure("postgres --version", err, string(output))
	}
	return strconv.Atoi(string(match[1]))
}

// download fetches a build whose checksum the library pins, unless it is already in the folder.
func (s *Server) download(ctx context.Context, major int) (string, error) {
	if major == noData {
		major = downloadedMajor
	}
	version, known := map[int]embedded.PostgresVersion{15: embedded.V15, 16: embedded.V16, 17: embedded.V17, 18: embedded.V18}[major]
	if !known {
		return "", fmt.Errorf("no build of Postgres %d is known", major)
	}
	cache := filepath.Join(s.dir, "programs")
	if _, err := os.Stat(cache); errors.Is(err, fs.ErrNotExist) {
		s.log.Info("downloading Postgres, which is not installed", "version", string(version))
	}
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
	const patience = 10 * time.Second
	return &http.Client{Timeout: 10 * time.Minute, Transport: &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		DialContext:           (&net.Dialer{Timeout: patience}).DialContext,
		TLSHandshakeTimeout:   patience,
		ResponseHeaderTimeout: patience,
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

func installHint(major int) string {
	suffix := ""
	if major == noData {
		major = downloadedMajor
	} else {
		suffix = "-" + strconv.Itoa(major)
	}
	switch runtime.GOOS {
	case "darwin":
		return fmt.Sprintf("`brew install postgresql@%d`", major)
	case "windows":
		return fmt.Sprintf("`winget install PostgreSQL.PostgreSQL.%d`", major)
	}
	return "`sudo apt-get install postgresql" + suffix + "`, or `sudo dnf install postgresql-server postgresql-contrib`"
}
