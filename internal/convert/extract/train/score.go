package main

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/drover/drover/internal/convert/extract"
	"github.com/drover/drover/internal/convert/extract/content"
)

// result is how one page's Markdown compares with its label.
type result struct {
	page        *page
	text        string
	words, runs overlap // of single words, and of runs of four
}

type overlap struct{ precision, recall, f1 float64 }

const target = `\((?:[^()]|\([^()]*\))*\)`

var (
	image      = regexp.MustCompile(`!\[[^\]]*\]` + target)
	linkTarget = regexp.MustCompile(`\]` + target)
	unescape   = strings.NewReplacer(`\_`, "_", `\*`, "*")
)

// score converts pages as a crawl does. Images and link targets do not count as words.
func score(pages []*page, model *content.Model) ([]result, error) {
	extractor, err := extract.NewWithModel(extract.Options{}, model)
	if err != nil {
		return nil, err
	}
	results := make([]result, len(pages))
	for i, p := range pages {
		doc, err := extractor.Extract(context.Background(), []byte(p.HTML), p.Address())
		if err != nil {
			return nil, err
		}
		text := unescape.Replace(string(linkTarget.ReplaceAll(image.ReplaceAll(doc.Markdown, nil), []byte("]"))))
		found := tokens(text)
		label := tokens(p.Text)
		results[i] = result{p, text, compare(found, label), compare(runsOfFour(found), runsOfFour(label))}
	}
	return results, nil
}

func runsOfFour(words []string) (runs []string) {
	for i := 0; i+4 <= len(words); i++ {
		runs = append(runs, strings.Join(words[i:i+4], " "))
	}
	return runs
}

// compare treats both lists as bags.
func compare(found, label []string) overlap {
	if len(found)+len(label) == 0 {
		return overlap{1, 1, 1}
	}
	wanted := map[string]int{}
	shared := 0.0
	for _, word := range label {
		wanted[word]++
	}
	for _, word := range found {
		wanted[word]--
		if wanted[word] >= 0 {
			shared++
		}
	}
	return overlap{shared / float64(max(len(found), 1)), shared / float64(max(len(label), 1)), 2 * shared / float64(len(found)+len(label))}
}

func report(w io.Writer, results []result) {
	byType := map[string][]result{}
	for _, r := range results {
		byType[r.page.Type] = append(byType[r.page.Type], r)
	}
	line := func(name string, results []result) {
		var precision, recall, f1, runs float64
		for _, r := range results {
			precision += r.words.precision
			recall += r.words.recall
			f1 += r.words.f1
			runs += r.runs.f1
		}
		n := float64(len(results))
		fmt.Fprintf(w, "%-14s %5d %10.3f %7.3f %8.4f %10.3f\n", name, len(results), precision/n, recall/n, f1/n, runs/n)
	}
	fmt.Fprintln(w, "type           pages  precision  recall  word F1  4-word F1")
	var original []result
	for _, name := range slices.Sorted(maps.Keys(byType)) {
		if name != shortened {
			line(name, byType[name])
			original = append(original, byType[name]...)
		}
	}
	line("all", original)
	line(shortened, byType[shortened])
}

// write saves each result for reading, under a name that sorts the worst of each type first.
func write(folder string, results []result) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	for i, r := range results {
		name := filepath.Base(fmt.Sprintf("%s-%.3f-%04d.txt", r.page.Type, r.words.f1, i))
		text := fmt.Sprintf("%s\nprecision %.3f, recall %.3f\n\n%s\n======== LABEL\n%s\n", r.page.URL, r.words.precision, r.words.recall, r.text, r.page.Text)
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}
