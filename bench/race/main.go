//go:build unix

// Command race times drover beside an in-memory crawler, on a folder of HTML
// served on loopback. Drover's time ends when every page is committed.
package main

import (
	"flag"
	"fmt"
	"mime"
	"net/http"
	"os"
	"os/exec"
	"path"
	"sync"
	"time"

	"github.com/drover/drover/bench/rig"
)

func main() {
	binary := flag.String("drover", "bin/drover", "the binary")
	peer := flag.String("peer", "bin/peer", "the binary of bench/peer")
	site := flag.String("site", "", "a folder with an index.html")
	rounds := flag.Int("rounds", 3, "how often each runs")
	flag.Parse()
	rig.Main(func() {
		root := rig.Must(os.OpenRoot(*site))
		var served sync.Map
		seed := rig.Host(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			// Not http.FileServer, which redirects index.html.
			body, err := root.ReadFile(path.Clean("." + r.URL.Path))
			if err != nil {
				http.NotFound(w, r)
				return
			}
			if path.Ext(r.URL.Path) == ".html" {
				served.Store(r.URL.Path, true)
			}
			w.Header().Set("Content-Type", mime.TypeByExtension(path.Ext(r.URL.Path)))
			_, _ = w.Write(body) // a crawler may hang up
		})) + "/index.html"

		times, pages := map[string][]time.Duration{}, map[string]int{}
		timed := func(name string, command *exec.Cmd) {
			served.Clear()
			times[name], pages[name] = append(times[name], rig.Time(func() { rig.Check(command.Run()) })), 0
			served.Range(func(_, _ any) bool { pages[name]++; return true })
		}
		for range *rounds {
			timed("colly+markdown", exec.Command(*peer, seed))
			func() {
				drover := rig.New(*binary, rig.Unpaced...)
				defer drover.Close()
				drover.Serve()
				timed("drover", drover.Command("crawl", seed, "--max-pages", "1000000", "--max-bytes", "10GB"))
			}()
		}
		median := func(name string) float64 { return rig.Percentile(times[name], 50).Seconds() }
		for _, name := range []string{"colly+markdown", "drover"} {
			fmt.Printf("%-16s %7d pages %7.2f s %7.0f pages/s\n", name, pages[name], median(name), float64(pages[name])/median(name))
		}
		fmt.Printf("%.2f times as fast\n", median("colly+markdown")/median("drover"))
	})
}
