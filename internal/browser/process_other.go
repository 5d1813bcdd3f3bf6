//go:build !linux

package browser

import "os/exec"

// tether has nothing to add here: Chromium ends when its DevTools pipe closes.
func tether(*exec.Cmd) {}
