// Package child prepares and watches the programs that Drover starts.
package child

import "os/exec"

// Unprivileged makes cmd run as the user "nobody" when this process is root,
// and hands ownedDirs, with their contents, to that user. Otherwise it does
// nothing. The user must be able to pass through the folders above them.
func Unprivileged(cmd *exec.Cmd, ownedDirs ...string) error {
	return UnprivilegedAs("nobody", cmd, ownedDirs...)
}
