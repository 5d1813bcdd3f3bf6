// Package corpus reads the pages that extraction is trained and measured on.
package corpus

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/drover/drover/internal/crawl/weburl"
)

// Page is a page's HTML and, in WCXB, its label.
type Page struct {
	URL  string `json:"url"`
	Type string `json:"type"`
	// Text is the page's main content.
	Text string `json:"text"`
	HTML string `json:"html"`
}

// Address is the page's URL, or example.com's if it has none that is valid.
func (p Page) Address() weburl.URL {
	address, err := weburl.Parse(p.URL)
	if err != nil {
		address, _ = weburl.Parse("https://example.com/")
	}
	return address
}

// Shard reads a file of WCXB pages as JSON Lines. One named *.xz needs the xz program.
func Shard(path string) ([]Page, error) {
	read := func() ([]byte, error) { return os.ReadFile(path) }
	if strings.HasSuffix(path, ".xz") {
		read = exec.Command("xz", "--decompress", "--stdout", "--", path).Output
	}
	lines, err := read()
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	var pages []Page
	for line := range bytes.Lines(lines) {
		var p Page
		if err := json.Unmarshal(line, &p); err != nil {
			return nil, fmt.Errorf("read %s, line %d: %w", path, len(pages)+1, err)
		}
		pages = append(pages, p)
	}
	return pages, nil
}

// Folder reads the *.html files in and below a folder, as if example.com served it.
func Folder(folder string) ([]Page, error) {
	var pages []Page
	files := os.DirFS(folder)
	err := fs.WalkDir(files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || filepath.Ext(path) != ".html" {
			return err
		}
		html, err := fs.ReadFile(files, path)
		pages = append(pages, Page{URL: "https://example.com/" + path, HTML: strings.ToValidUTF8(string(html), "\ufffd")})
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", folder, err)
	}
	if len(pages) == 0 {
		return nil, fmt.Errorf("%s holds no *.html files", folder)
	}
	return pages, nil
}

// Manuals are the folders of Debian's documentation packages that extraction is measured on.
var Manuals = map[string]string{
	"postgresql-doc-15": "/usr/share/doc/postgresql-doc-15/html",
	"python3.11-doc":    "/usr/share/doc/python3.11-doc/html",
	"python-django-doc": "/usr/share/doc/python-django-doc/html",
	"openjdk-17-doc":    "/usr/share/doc/openjdk-17-jre-headless/api",
}

// WCXB reads the shards in the extraction folder of DROVER_TEST_DATA.
func WCXB() ([]Page, error) {
	paths, err := filepath.Glob(filepath.Join(os.Getenv("DROVER_TEST_DATA"), "extraction", "*.jsonl.xz"))
	if err != nil || len(paths) == 0 {
		return nil, errors.New("set DROVER_TEST_DATA to a folder that holds extraction/*.jsonl.xz")
	}
	var pages []Page
	for _, path := range paths {
		shard, err := Shard(path)
		if err != nil {
			return nil, err
		}
		pages = append(pages, shard...)
	}
	return pages, nil
}
