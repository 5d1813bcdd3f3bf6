//go:build unix

package daemon

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want mention of %q", err, part)
	}
}

func permissions(t *testing.T, path string) os.FileMode {
	t.Helper()
	info, err := os.Stat(path)
	check(t, err)
	return info.Mode().Perm()
}

func TestAGivenHomeIsMadeAbsolute(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	if got, err := FindHome("here"); err != nil || got != Home(filepath.Join(dir, "here")) {
		t.Errorf("got %s, %v", got, err)
	}
	if got, err := FindHome(""); err != nil || !filepath.IsAbs(string(got)) || filepath.Base(string(got)) != "drover" {
		t.Errorf("by default: got %s, %v", got, err)
	}
}

func TestAUsersHomeIsWhereTheSystemKeepsData(t *testing.T) {
	t.Setenv("HOME", "/users/ann")
	t.Setenv("LocalAppData", "/local")
	for _, c := range []struct{ system, xdg, want string }{
		{"linux", "", "/users/ann/.local/share/drover"},
		{"linux", "relative", "/users/ann/.local/share/drover"},
		{"linux", "/data", "/data/drover"},
		{"darwin", "/data", "/users/ann/Library/Application Support/drover"},
		{"windows", "/data", "/local/drover"},
	} {
		t.Setenv("XDG_DATA_HOME", c.xdg)
		if got, err := userHome(c.system); err != nil || got != Home(c.want) {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
	t.Setenv("HOME", "")
	_, err := userHome("linux")
	wantError(t, err, "DROVER_HOME")
}

func TestAnOpenHomeIsClosedToOthers(t *testing.T) {
	home := Home(t.TempDir())
	check(t, os.Chmod(string(home), 0o777))
	check(t, home.Create())
	if got := permissions(t, string(home)); got&0o066 != 0 {
		t.Errorf("the home has the mode %v", got)
	}
}

func TestAHomeThatCannotBeWrittenNamesTheSetting(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(file, nil, 0o600))
	home := Home(filepath.Join(file, "home"))
	_, err := home.Lock(t.Context())
	wantError(t, err, "DROVER_HOME")
	_, err = home.Ensure(t.Context(), func(Step) { t.Error("a server is started") })
	wantError(t, err, "DROVER_HOME")
	_, err = home.SignInPage("")
	wantError(t, err, "DROVER_HOME")
}

func TestASecretIsMadeOnceAndKeptPrivate(t *testing.T) {
	home := Home(t.TempDir())
	if got := home.ReadSecret(TokenFile); got != "" {
		t.Errorf("a new home has the token %q", got)
	}
	token, err := home.Secret(TokenFile)
	check(t, err)
	again, err := home.Secret(TokenFile)
	check(t, err)
	key, err := home.Secret(KeyFile)
	check(t, err)
	if len(token) < 26 || again != token || home.ReadSecret(TokenFile) != token || key == token {
		t.Errorf("the token is %q and then %q, and the key %q", token, again, key)
	}
	if got := permissions(t, home.Path(TokenFile)); got != 0o600 {
		t.Errorf("the token has the mode %v", got)
	}
	if files, err := os.ReadDir(string(home)); err != nil || len(files) != 2 {
		t.Errorf("the home holds %v, %v", files, err)
	}
}

func TestAnEmptiedSecretIsNotReplaced(t *testing.T) {
	home := Home(t.TempDir())
	check(t, os.WriteFile(home.Path(KeyFile), []byte("\n"), 0o600))
	_, err := home.Secret(KeyFile)
	wantError(t, err, "restore it")
	if got := home.ReadSecret(KeyFile); got != "" {
		t.Errorf("the key is now %q", got)
	}
}

func TestTheSignInPageIsPrivateAndEscaped(t *testing.T) {
	path, err := Home(t.TempDir()).SignInPage(`http://ui.test/?a=1&b="2"`)
	check(t, err)
	page, err := os.ReadFile(path)
	check(t, err)
	if !strings.Contains(string(page), `url=http://ui.test/?a=1&amp;b=&#34;2&#34;"`) || permissions(t, path) != 0o600 {
		t.Errorf("got %s, with the mode %v", page, permissions(t, path))
	}
}
