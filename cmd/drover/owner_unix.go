//go:build unix

package main

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner gives file the group and owner of model, as far as this user may.
func copyOwner(file *os.File, model fs.FileInfo) {
	if owner, ok := model.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(-1, int(owner.Gid))
		_ = file.Chown(int(owner.Uid), -1) // only root may give a file away
	}
}
