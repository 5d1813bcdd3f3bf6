package postgres

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// system is an operating system, or on Linux a distribution.
type system struct {
	// names has its own name, then those of the systems that it derives from.
	names   []string
	release int
}

func thisSystem() system {
	if runtime.GOOS != "linux" {
		return system{names: []string{runtime.GOOS}}
	}
	text, _ := os.ReadFile("/etc/os-release") // without it, the hint is one that fits any
	return parseOSRelease(string(text))
}

func parseOSRelease(text string) system {
	fields := map[string]string{}
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimSpace(line), "=")
		fields[name] = strings.Trim(value, `"'`)
	}
	major, _, _ := strings.Cut(fields["VERSION_ID"], ".")
	release, _ := strconv.Atoi(major) // a rolling one has none
	return system{names: strings.Fields(fields["ID"] + " " + fields["ID_LIKE"]), release: release}
}

func (s system) is(name string) bool   { return len(s.names) > 0 && s.names[0] == name }
func (s system) like(name string) bool { return slices.Contains(s.names, name) }

// installCommand installs a Postgres with contrib that can open data of the given major version.
// The package without a number is too old on many systems: 14 on Ubuntu 22.04, and 13 on RHEL 9.
func (s system) installCommand(major int) string {
	anyVersion := major == noData
	if anyVersion {
		major = 16 // the one that most systems package
	}
	switch {
	case s.is("darwin"):
		return fmt.Sprintf("brew install postgresql@%d", major)
	case s.is("windows"):
		return fmt.Sprintf("winget install PostgreSQL.PostgreSQL.%d", major)
	case anyVersion && (s.is("debian") && s.release >= 12 || s.is("ubuntu") && s.release >= 24):
		return "sudo apt-get install postgresql"
	case s.like("debian") || s.like("ubuntu"):
		return fmt.Sprintf("sudo apt-get install postgresql-common && sudo /usr/share/postgresql-common/pgdg/apt.postgresql.org.sh && "+
			"sudo apt-get install postgresql-%d", major)
	case s.like("rhel") && (s.release == 8 || s.release == 9) && major <= 16:
		return fmt.Sprintf("sudo dnf module switch-to postgresql:%d && sudo dnf install postgresql-server postgresql-contrib", major)
	case anyVersion && (s.is("fedora") || s.like("rhel") && s.release >= 10):
		return "sudo dnf install postgresql-server postgresql-contrib"
	case s.is("fedora") || s.is("amzn") && s.release >= 2023:
		return fmt.Sprintf("sudo dnf install postgresql%[1]d-server postgresql%[1]d-contrib", major)
	case s.like("suse"):
		return fmt.Sprintf("sudo zypper install postgresql%[1]d-server postgresql%[1]d-contrib", major)
	case s.is("alpine"):
		return fmt.Sprintf("sudo apk add postgresql%[1]d postgresql%[1]d-contrib", major)
	}
	return fmt.Sprintf("conda install -c conda-forge postgresql=%d", major)
}
