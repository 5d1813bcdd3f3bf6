package export

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/drover/drover/internal/crawl/weburl"
)

func TestFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	folder, err := OpenFolder(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer folder.Close()
	for target, pattern := range map[string]string{
		"/": "index.md", "/a": "a.md", "/a/": "a/index.md", "/a.md": "a.md.md", "/a.md/b": "a.md_/b~*.md", "/index": "index~*.md",
		"/A": "A~*.md", "/a?p=2": "a_p_2~*.md", "/..%2F..%2Fx": "_.._.._x~*.md", "/.git/config": "_.git/config~*.md", "/nul": "_nul~*.md",
		"/日本": "日本~*.md", "/" + strings.Repeat("x", 999): "xxx*~*.md",
	} {
		if err := folder.Add("https://a.test"+target, []byte(target)); err != nil {
			t.Fatal(err)
		}
		files, _ := filepath.Glob(filepath.Join(dir, "a.test", pattern))
		if len(files) != 1 {
			t.Fatalf("%s: %s matches %v", target, pattern, files)
		}
		if got, _ := os.ReadFile(files[0]); string(got) != target {
			t.Errorf("%s holds %q", files[0], got)
		}
	}
	outside := t.TempDir()
	if err := os.Symlink(outside, filepath.Join(dir, "b.test")); err != nil {
		t.Fatal(err)
	}
	err = folder.Add("https://b.test/", nil)
	if escaped, _ := os.ReadDir(outside); err == nil || len(escaped) > 0 {
		t.Errorf("a link out of the folder gave %v, %v", escaped, err)
	}
}

func TestFileNamesNeverCollide(t *testing.T) {
	origin := rapid.SampledFrom([]string{"https://a", "http://a", "https://a:80", "http://a:443", "https://a_80", "https://a.", "http://[::1]"})
	piece := rapid.SampledFrom([]string{"/", "/", "a", "A", "%61", ".md", ".MD", "index", "_", "?", ".", "~", "%2F", strings.Repeat("x", 99)})
	rapid.Check(t, func(t *rapid.T) {
		owners := map[string]weburl.URL{}
		for range 200 {
			u, err := weburl.Parse(origin.Draw(t, "origin") + "/" + strings.Join(rapid.SliceOfN(piece, 0, 5).Draw(t, "path"), ""))
			if err != nil {
				t.Fatal(err)
			}
			name := strings.ToLower(fileName(u))
			if owner, taken := owners[name]; taken && owner != u || !filepath.IsLocal(name) || strings.Contains(name, ".md/") {
				t.Fatalf("%s gets %s, which %q has", u, name, owner)
			}
			owners[name] = u
		}
	})
}

func TestTree(t *testing.T) {
	urls := []string{"https://a.test/", "https://a.test/docs/", "https://a.test/docs/a", "https://a.test/list?p=1", "https://a.test/list?p=2", "https://b.test/"}
	var out strings.Builder
	const want = "https://a.test (5 pages)\n├── docs/ (2)\n│   └── a\n└── list (2)\nhttps://b.test (1 page)\n"
	if err := Tree(&out, slices.Values(urls)); err != nil || out.String() != want {
		t.Errorf("got\n%s%v", &out, err)
	}
	for i := range 10_000 {
		urls = append(urls, fmt.Sprintf("https://a.test/shop/%d/%d", i%100, i))
	}
	out.Reset()
	if err := Tree(&out, slices.Values(urls)); err != nil || strings.Count(out.String(), "\n") > 2*treeLines ||
		!strings.Contains(out.String(), "shop/ (10000)") || !strings.Contains(out.String(), "… 8000 pages more") {
		t.Errorf("got\n%s%v", &out, err)
	}
}
