package main

import (
	"bytes"
	"encoding/json"
	"hash/crc32"
	"math"
	"os"
	"os/exec"
	"strings"

	"github.com/drover/drover/internal/extract"
	"github.com/drover/drover/internal/extract/content"
	"github.com/drover/drover/internal/extract/view"
	"github.com/drover/drover/internal/weburl"
)

// page is a labelled page.
type page struct {
	URL  string `json:"url"`
	Type string `json:"type"`
	Text string `json:"text"` // the main content
	HTML string `json:"html"`

	address weburl.URL
	host    uint32  // a hash
	blocks  []block // none if rules alone handle the page
}

// block is one example to learn from.
type block struct {
	content     float32 // the share of its words that the label has
	weight      float32 // what getting it wrong would cost the page's score
	text, names []string
}

func readShard(path string) ([]*page, error) {
	read := func() ([]byte, error) { return os.ReadFile(path) }
	if strings.HasSuffix(path, ".xz") {
		read = exec.Command("xz", "--decompress", "--stdout", "--", path).Output
	}
	lines, err := read()
	if err != nil {
		return nil, err
	}
	var pages []*page
	var r reader
	for line := range bytes.Lines(lines) {
		p := new(page)
		if err := json.Unmarshal(line, p); err != nil {
			return nil, err
		}
		if p.address, err = weburl.Parse(p.URL); err != nil {
			p.address, _ = weburl.Parse("https://example.com/")
		}
		p.host = crc32.ChecksumIEEE([]byte(p.address.Hostname()))
		if _, ok := r.read(p, content.NewVocabulary(nil, nil)); ok {
			p.blocks = r.label(p)
		}
		pages = append(pages, p)
	}
	return pages, nil
}

// reader takes a page as far as the extractor does before it asks the model.
type reader struct {
	view view.Page
	content.Selector
}

func (r *reader) read(p *page, words *content.Vocabulary) (content.Clues, bool) {
	r.view.Load([]byte(p.HTML))
	clues := extract.CluesOf(&r.view)
	_, needsModel := r.Prepare(&r.view, clues, words)
	return clues, needsModel
}

func (r *reader) label(p *page) []block {
	blocks, texts := make([]block, len(r.Blocks)), make([][]string, len(r.Blocks))
	for i := range blocks {
		text := strings.ToLower(r.Text(&r.Blocks[i]))
		texts[i] = tokens(text)
		for word := range content.Words(text) {
			if len(blocks[i].text) < content.LeadingWords {
				blocks[i].text = append(blocks[i].text, word)
			}
		}
		for names := range r.Names(&r.Blocks[i]) {
			for word := range content.NameWords(names) {
				blocks[i].names = append(blocks[i].names, strings.ToLower(strings.Clone(word)))
			}
		}
	}
	label := tokens(p.Text)
	found := 0
	for i, matched := range align(texts, label) {
		words := float64(max(len(texts[i]), 1))
		blocks[i].content = float32(float64(matched) / words)
		// Short blocks count for a little more than their words, since readers notice them.
		blocks[i].weight = float32(100 * math.Min(words+2, 150) / float64(len(label)+300))
		found += matched
	}
	if 2*found < len(label) { // the label was not taken from this HTML
		return nil
	}
	return blocks
}

// examples are blocks and their features, row by row.
type examples struct {
	features []uint8
	width    int
	blocks   []*block
}

// describe gives the features for the first forest or, given that forest, for the second.
func describe(pages []*page, words *content.Vocabulary, first content.Forest) (e examples) {
	var r reader
	for _, p := range pages {
		clues, _ := r.read(p, words)
		matrix, width := r.Describe(clues)
		if first != nil {
			matrix, width = r.Review(r.Judge(first))
		}
		e.width = width
		for i := range p.blocks {
			e.blocks = append(e.blocks, &p.blocks[i])
			for feature := range width {
				e.features = append(e.features, matrix.Column(feature)[i])
			}
		}
	}
	return e
}

func join(sets []examples) (all examples) {
	for _, e := range sets {
		all.features, all.blocks = append(all.features, e.features...), append(all.blocks, e.blocks...)
		all.width = max(all.width, e.width)
	}
	return all
}
