//go:build conformance

package dom

import (
	"strings"
	"testing"

	"github.com/drover/drover/internal/convert/extract/corpus"
)

func TestRealPagesHaveTheTextOfHTMLParse(t *testing.T) {
	pages, err := corpus.WCXB()
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range corpus.Manuals {
		manual, err := corpus.Folder(folder)
		if err != nil {
			t.Fatal(err)
		}
		pages = append(pages, manual...)
	}
	for _, p := range pages {
		// Without its boundaries, streamed content stays where html.Parse leaves it.
		ours, theirs, err := textOfBoth(strings.NewReplacer("<!--/$-->", "", "\x00", "").Replace(p.HTML))
		if err != nil {
			t.Logf("%s: html.Parse: %v", p.URL, err)
		} else if ours != theirs {
			at := 0
			for at < min(len(ours), len(theirs)) && ours[at] == theirs[at] {
				at++
			}
			t.Errorf("%s differs at %d\n  ours %.80q\ntheirs %.80q", p.URL, at, ours[at:], theirs[at:])
		}
	}
	t.Logf("compared %d pages", len(pages))
}
