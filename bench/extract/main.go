// Command extract measures the CPU time of turning pages into Markdown, by
// Drover and by other Go libraries, on the same pages in one run.
//
// Usage:
//
//	go run -C bench/extract . [-pages N] FOLDER|SHARD.jsonl.xz...
//
// It fails unless Drover is four times as fast as go-readability with html-to-markdown.
// It is a module of its own so that those stay out of Drover's go.mod.
package main

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
	"time"

	readability "codeberg.org/readeck/go-readability/v2"
	htmltomarkdown "github.com/JohannesKaufmann/html-to-markdown/v2"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"

	"github.com/drover/drover/internal/convert/extract"
	"github.com/drover/drover/internal/convert/extract/corpus"
	"github.com/drover/drover/internal/crawl/weburl"
)

// leastLead is how many times as fast as go-readability Drover must be.
const leastLead = 4

type page struct {
	html    []byte
	address weburl.URL
}

// conversion is one way to get a page's Markdown.
type conversion func(page) ([]byte, error)

func main() {
	limit := flag.Int("pages", 0, "measure at most this `many` pages of each source, evenly spread (default all)")
	flag.Parse()
	if err := run(flag.Args(), *limit); err != nil {
		fmt.Fprintln(os.Stderr, "extract:", err)
		os.Exit(1)
	}
}

func run(sources []string, limit int) error {
	if len(sources) == 0 {
		return errors.New("give the absolute path of a folder of HTML, or of a WCXB shard")
	}
	extractor, err := extract.New(extract.Options{})
	if err != nil {
		return err
	}
	drover := func(p page) ([]byte, error) {
		doc, err := extractor.Extract(context.Background(), p.html, p.address)
		return doc.Markdown, err
	}
	for _, source := range sources {
		pages, size, err := read(source, limit)
		if err != nil {
			return err
		}
		fmt.Printf("%s: %d pages, %.0f MB\n", source, len(pages), float64(size)/1e6)
		fmt.Printf("%-36s %11s %12s %12s %8s\n", "for each page", "ms of CPU", "allocations", "KB allocated", "no text")
		ours := measure("drover", drover, pages)
		measure("html-to-markdown, whole page", wholePage, pages)
		lead := float64(measure("go-readability and html-to-markdown", readable, pages)) / float64(ours)
		fmt.Printf("Drover is %.1f times as fast as go-readability and html-to-markdown.\n\n", lead)
		if lead < leastLead {
			return fmt.Errorf("the lead is less than %d times", leastLead)
		}
	}
	return nil
}

func read(source string, limit int) (pages []page, size int, err error) {
	readAll := corpus.Folder
	if strings.HasSuffix(strings.TrimSuffix(source, ".xz"), ".jsonl") {
		readAll = corpus.Shard
	}
	all, err := readAll(source)
	if err != nil {
		return nil, 0, err
	}
	if limit <= 0 || limit > len(all) {
		limit = len(all)
	}
	for i := range limit {
		p := all[i*len(all)/limit]
		pages, size = append(pages, page{[]byte(p.HTML), p.Address()}), size+len(p.HTML)
	}
	return pages, size, nil
}

func wholePage(p page) ([]byte, error) {
	return htmltomarkdown.ConvertReader(bytes.NewReader(p.html), converter.WithDomain(p.address.String()))
}

// readable hands go-readability's tree straight to the converter, so the page is parsed once.
func readable(p page) ([]byte, error) {
	article, err := readability.FromReader(bytes.NewReader(p.html), p.address.Std())
	if err != nil || article.Node == nil {
		return nil, err
	}
	return htmltomarkdown.ConvertNode(article.Node)
}

// measure converts each page once, prints a row, and returns the CPU time, garbage collection included.
func measure(name string, convert conversion, pages []page) time.Duration {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	start, empty := cpuTime(), 0
	for _, p := range pages {
		if markdown, err := convert(p); err != nil || len(markdown) == 0 {
			empty++
		}
	}
	spent, count := cpuTime()-start, float64(len(pages))
	runtime.ReadMemStats(&after)
	fmt.Printf("%-36s %11.3f %12.0f %12.0f %8d\n", name, 1000*spent.Seconds()/count,
		float64(after.Mallocs-before.Mallocs)/count, float64(after.TotalAlloc-before.TotalAlloc)/1000/count, empty)
	return spent
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
