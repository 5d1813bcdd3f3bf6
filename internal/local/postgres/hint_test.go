package postgres

import (
	"strings"
	"testing"
)

func TestTheHintInstallsAVersionThatIsAccepted(t *testing.T) {
	const rocky = "ID=\"rocky\"\nID_LIKE=\"rhel centos fedora\"\nVERSION_ID=\"9.4\""
	for _, c := range []struct {
		osRelease string
		major     int
		want      string
	}{
		{"ID=debian\nVERSION_ID=\"12\"", noData, "sudo apt-get install postgresql"},
		{"ID=debian\nVERSION_ID=\"12\"", 17, "apt.postgresql.org.sh && sudo apt-get install postgresql-17"},
		{"ID=debian\nVERSION_ID=\"11\"", noData, "apt.postgresql.org.sh && sudo apt-get install postgresql-16"},
		{"ID=ubuntu\nID_LIKE=debian\nVERSION_ID=\"22.04\"", noData, "apt.postgresql.org.sh && sudo apt-get install postgresql-16"},
		{"ID=linuxmint\nID_LIKE=\"ubuntu debian\"\nVERSION_ID=\"21.3\"", noData, "install postgresql-16"},
		{rocky, noData, "postgresql:16 && sudo dnf install postgresql-server postgresql-contrib"},
		{rocky, 17, "conda-forge postgresql=17"},
		{"ID=\"amzn\"\nID_LIKE=\"fedora\"\nVERSION_ID=\"2023\"", noData, "dnf install postgresql16-server postgresql16-contrib"},
		{"ID=darwin", 17, "brew install postgresql@17"},
		{"", noData, "conda-forge postgresql=16"},
	} {
		if got := parseOSRelease(c.osRelease).installCommand(c.major); !strings.HasSuffix(got, c.want) {
			t.Errorf("%q, version %d: got %q, want it to end with %q", c.osRelease, c.major, got, c.want)
		}
	}
}

func TestASystemTooOldForTheDownloadIsNamed(t *testing.T) {
	for _, c := range []struct{ goos, version, want string }{
		{"linux", "glibc 2.35\n", "it needs glibc 2.36, and this system has 2.35"},
		{"linux", "glibc 2.4", "it needs glibc 2.36, and this system has 2.4"},
		{"linux", "glibc 2.36", ""},
		{"linux", "", ""},
		{"darwin", "14.7.1\n", "it needs macOS 15, and this system has 14.7.1"},
		{"darwin", "26.0", ""},
	} {
		got := ""
		if err := requirements[c.goos].check(c.version); err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%s %q: got %q, want %q", c.goos, c.version, got, c.want)
		}
	}
}
