package postgres

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

const oldestMajor = 15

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
		"/usr/lib/postgresql/*/bin", "/usr/lib/postgresql[0-9]*/bin", "/usr/pgsql-*/bin", "/usr/libexec/postgresql*", "/usr/local/pgsql/bin",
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
	defer os.Remove(filepath.Join(s.dir, downloadingName)) // also one that a killed server left
	withoutContrib := ""
	for _, dir := range slices.Concat(s.source.binDirs, s.cachedDirs()) {
		found, err := installedVersion(ctx, dir)
		if err != nil || found < oldestMajor || major != noData && found != major {
			continue
		}
		if !lacksContrib(dir, found) {
			return dir, nil
		}
		withoutContrib = cmp.Or(withoutContrib, dir)
	}
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	dir, err := s.download(ctx, major)
	if err == nil {
		return dir, nil
	}
	if withoutContrib != "" {
		// Only the embedded Temporal needs contrib, and it says how to get it.
		s.log.Warn("the installed Postgres lacks contrib, and downloading another failed", "programs", withoutContrib, "error", err)
		return withoutContrib, nil
	}
	missing := fmt.Sprintf("Postgres %d or newer is not installed", oldestMajor)
	if major != noData {
		missing = fmt.Sprintf("the data was written by Postgres %d, which is not installed", major)
	}
	return "", fmt.Errorf("%s. Install it (`%s`), or set DROVER_DATABASE_URL to a Postgres of your own. Downloading it failed: %w",
		missing, thisSystem().installCommand(major), err)
}

// lacksContrib reports whether an installation is known to lack btree_gin. pg_config could
// name the folder of extensions, but is often in a package that is not installed.
func lacksContrib(binDir string, major int) bool {
	program, err := filepath.EvalSymlinks(filepath.Join(binDir, "postgres"))
	if err != nil {
		return false
	}
	for _, share := range []string{
		"../share", "../share/pgsql", "../share/postgresql", fmt.Sprintf("../share/postgresql@%d", major),
		fmt.Sprintf("../../share/postgresql%d", major), fmt.Sprintf("../../../share/postgresql%d", major),
		fmt.Sprintf("../../../../share/postgresql/%d", major),
	} {
		extensions := filepath.Join(filepath.Dir(program), share, "extension")
		if _, err := os.Stat(filepath.Join(extensions, "plpgsql.control")); err == nil {
			_, err := os.Stat(filepath.Join(extensions, "btree_gin.control"))
			return err != nil
		}
	}
	return false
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
