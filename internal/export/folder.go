package export

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/drover/drover/internal/crawl/weburl"
)

// Folder writes one Markdown file per page, and never outside its directory.
// It is safe for concurrent use.
type Folder struct{ root *os.Root }

// OpenFolder creates dir if it is missing. Files already in it stay, except
// those of pages that are added again.
func OpenFolder(dir string) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("create the output folder: %w", err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, fmt.Errorf("open the output folder: %w", err)
	}
	return &Folder{root: root}, nil
}

// Add writes a page's Markdown, unchanged, to the file that its URL names.
func (f *Folder) Add(url string, markdown []byte) error {
	u, err := weburl.Parse(url)
	if err != nil {
		return fmt.Errorf("name a page's file: %w", err)
	}
	name := fileName(u)
	err = f.root.WriteFile(name, markdown, 0o666)
	if errors.Is(err, fs.ErrNotExist) {
		err = f.root.MkdirAll(path.Dir(name), 0o777)
		if err == nil {
			err = f.root.WriteFile(name, markdown, 0o666)
		}
	}
	if err != nil {
		return fmt.Errorf("write to the output folder %s: %w", f.root.Name(), err)
	}
	return nil
}

// Close releases the directory.
func (f *Folder) Close() error { return f.root.Close() }
