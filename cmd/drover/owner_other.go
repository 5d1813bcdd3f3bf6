//go:build !unix

package main

import (
	"io/fs"
	"os"
)

// copyOwner does nothing where a new file takes its access from its folder.
func copyOwner(*os.File, fs.FileInfo) {}
