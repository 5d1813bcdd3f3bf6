//go:build unix

// Command race times drover beside two in-memory crawlers, on a folder of HTML
// that nginx serves on loopback. Drover's time ends when every page is committed.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/drover/drover/bench/rig"
)

// entrant is one crawler's results.
type entrant struct {
	name  string
	times []time.Duration
	pages int
}

func (e *entrant) run(site *nginx, command *exec.Cmd) {
	command.Stderr = os.Stderr
	e.times = append(e.times, rig.Time(func() { rig.Check(command.Run()) }))
	e.pages = site.takePages()
}

func (e *entrant) median() float64 { return rig.Percentile(e.times, 50).Seconds() }

func main() {
	binary := flag.String("drover", "bin/drover", "the binary")
	collyBinary := flag.String("colly", "bin/colly", "the binary of bench/colly")
	spiderScript := flag.String("spider", "bench/spider/main.js", "the script of bench/spider")
	folder := flag.String("site", "", "a folder with an index.html")
	rounds := flag.Int("rounds", 3, "how often each runs")
	flag.Parse()
	rig.Main(func() {
		site := startNginx(*folder)
		defer site.stop()
		seed := "http://" + site.address + "/index.html"
		spider, colly, drover := &entrant{name: "spider+mdream"}, &entrant{name: "colly+markdown"}, &entrant{name: "drover"}
		for range *rounds {
			spider.run(site, exec.Command("node", *spiderScript, seed))
			colly.run(site, exec.Command(*collyBinary, seed))
			runDrover(drover, site, *binary, seed)
		}
		report(drover, spider, colly)
	})
}

// runDrover uses a new home, so that no content is stored already.
func runDrover(e *entrant, site *nginx, binary, seed string) {
	install := rig.New(binary, rig.Unpaced...)
	defer install.Close()
	install.Serve()
	e.run(site, install.Command("crawl", seed, "--max-pages", "1000000", "--max-bytes", "10GB"))
}

// report compares Drover with the fastest peer that covered the site.
func report(drover *entrant, peers ...*entrant) {
	var fastest *entrant
	for _, e := range append(peers, drover) {
		fmt.Printf("%-16s %7d pages %7.2f s %7.0f pages/s\n", e.name, e.pages, e.median(), float64(e.pages)/e.median())
		rig.Expect(100*drover.pages >= 99*e.pages, "Drover missed pages that %s found", e.name)
		covered := 100*e.pages >= 99*drover.pages
		if e != drover && covered && (fastest == nil || e.median() < fastest.median()) {
			fastest = e
		}
	}
	rig.Expect(fastest != nil, "no peer covered the site")
	fmt.Printf("%.2f times as fast as %s\n", fastest.median()/drover.median(), fastest.name)
}
