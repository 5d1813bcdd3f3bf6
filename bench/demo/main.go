//go:build unix

// Command demo serves a small site on loopback, and shows Drover's main job on
// it. It needs no internet, and leaves nothing behind.
package main

import (
	"embed"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/bench/rig"
)

//go:embed site
var site embed.FS

func main() {
	rig.Main(func() {
		origin := rig.Host(http.FileServerFS(rig.Must(fs.Sub(site, "site"))))
		drover := rig.New(os.Args[1], "DROVER_ALLOW_NETWORKS=")
		defer drover.Close()
		drover.Serve()
		show := func(args ...string) {
			fmt.Printf("\n$ drover %s\n", strings.Join(args, " "))
			command := drover.Command(args...)
			command.Stdout, command.Stderr = os.Stdout, os.Stderr
			rig.Check(command.Run())
		}
		show("allow", strings.TrimPrefix(origin, "http://"))
		show("crawl", origin, "--max-pages", "2")
		id := rig.Do(drover, api.List, api.ListArgs{}).Crawls[0].CrawlID
		show("resume", id, "--max-pages", "100")
		show("pages", id)
		show("urls", id, "--outcome", "skipped")
		var hits api.Hits
		rig.Until(10*time.Second, "the index", func() bool {
			hits = rig.Do(drover, api.Search, api.SearchArgs{Query: "berth cost"})
			return hits.IndexedPages == hits.StoredPages
		})
		show("search", "berth cost", "--limit", "1")
		show("read", hits.Results[0].Ref)
	})
}
