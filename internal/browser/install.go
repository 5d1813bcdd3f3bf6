package browser

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/drover/drover/api"
)

// Find returns the browser to run: path if it is given, or else an installed
// one. The error names the command that installs one.
func Find(path string) (string, error) {
	candidates, install := knownBrowsers()
	if path != "" {
		candidates = []string{path}
	}
	for _, candidate := range candidates {
		if found, err := exec.LookPath(candidate); err == nil {
			return filepath.Abs(found)
		}
	}
	if path != "" {
		return "", api.Errorf(api.CodeInvalidArgument,
			"rendering needs a browser, and DROVER_BROWSER (%s) is not a program; correct it, or unset it and run `%s`", path, install)
	}
	return "", api.Errorf(api.CodeInvalidArgument,
		"rendering needs Chromium, and none was found; install it with `%s`, or set DROVER_BROWSER to its path", install)
}

func knownBrowsers() (candidates []string, install string) {
	candidates = []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome", "chromium-headless-shell", "chrome-headless-shell"}
	switch runtime.GOOS {
	case "darwin":
		return append(candidates,
			"/Applications/Chromium.app/Contents/MacOS/Chromium",
			"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
		), "brew install --cask google-chrome"
	case "windows":
		for _, folder := range []string{"ProgramFiles", "ProgramFiles(x86)", "LocalAppData"} {
			candidates = append(candidates,
				filepath.Join(os.Getenv(folder), `Google\Chrome\Application\chrome.exe`),
				filepath.Join(os.Getenv(folder), `Microsoft\Edge\Application\msedge.exe`))
		}
		return candidates, "winget install Google.Chrome"
	}
	return candidates, "apt-get install chromium"
}
