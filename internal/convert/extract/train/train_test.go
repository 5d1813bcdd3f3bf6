package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/drover/drover/internal/convert/extract/corpus"
)

func TestAlignPrefersTheLongerRun(t *testing.T) {
	menu, heading, text := tokens("Fees and dues"), tokens("Fees and dues"), tokens("A night costs ten.")
	got := align([][]string{menu, tokens("Contact the office"), heading, text}, tokens("Fees and dues: a night costs ten"))
	if want := []int{0, 0, 3, 4}; !slices.Equal(got, want) {
		t.Errorf("matched %v, want %v", got, want)
	}
}

// article makes a labelled page on a host of its own, with a sidebar that reads like its text.
func article(number, paragraphs int) corpus.Page {
	var body, sidebar, label strings.Builder
	for i := range paragraphs {
		text := fmt.Sprintf("On day %d the harbour office kept a record of every boat that tied up, and of what it paid. ", i)
		body.WriteString("<p>" + text + "</p>")
		label.WriteString(text)
		fmt.Fprintf(&sidebar, "<p>Elsewhere, story %d tells how the ferry ran late again, much to everyone's surprise.</p>", i)
	}
	return corpus.Page{
		URL: fmt.Sprintf("https://h%d.test/", number), Type: "article", Text: label.String(),
		HTML: `<div class="story">` + body.String() + `</div><div class="sidebar">` + sidebar.String() + "</div>",
	}
}

func TestShortenCutsPageAndLabelAlike(t *testing.T) {
	short, ok := shorten(article(0, 40), 100)
	for text, want := range map[string]bool{"day 0 ": true, "day 20 ": false, "day 39 ": true} {
		if !ok || strings.Contains(short.HTML, text) != want || strings.Contains(short.Text, text) != want {
			t.Errorf("shortened %v; %q should be in both the page and the label: %v", ok, text, want)
		}
	}
	if _, ok := shorten(article(0, 5), 100); ok {
		t.Error("an article that is short already was shortened")
	}
}

func TestFitLearnsAndRepeats(t *testing.T) {
	var lines []byte
	for i := range 60 {
		line, err := json.Marshal(article(i, 8+i%3))
		if err != nil {
			t.Fatal(err)
		}
		lines = append(append(lines, line...), '\n')
	}
	path := filepath.Join(t.TempDir(), "shard.jsonl")
	if err := os.WriteFile(path, lines, 0o644); err != nil {
		t.Fatal(err)
	}
	pages, err := readShard(path)
	if err != nil {
		t.Fatal(err)
	}
	model := fit(pages[1:])
	if !reflect.DeepEqual(model, fit(pages[1:])) {
		t.Error("the same pages gave two models")
	}
	results, err := score(pages[:1], model)
	if err != nil || results[0].words.f1 != 1 {
		t.Errorf("on a page that it has not seen: %+v, %v", results, err)
	}
}
