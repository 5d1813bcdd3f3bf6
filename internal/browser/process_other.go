//go:build !linux

package browser

import "os/exec"

// dieWithParent has nothing to add here: Chromium ends when its DevTools pipe closes.
func dieWithParent(*exec.Cmd) {}
