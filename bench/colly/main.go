// Command colly is an in-memory crawler that bench/race compares with: colly and
// html-to-markdown, keeping nothing. Its own module keeps them out of Drover's.
package main

import (
	"log"
	"net/http"
	"net/url"
	"os"
	"strings"
	"sync"

	markdown "github.com/JohannesKaufmann/html-to-markdown/v2"
	"github.com/gocolly/colly/v2"
)

const connections = 32

func main() {
	seed, err := url.Parse(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	crawler := colly.NewCollector(colly.Async(), colly.AllowedDomains(seed.Hostname()), colly.MaxBodySize(0))
	crawler.WithTransport(&http.Transport{MaxIdleConnsPerHost: connections})
	if err := crawler.Limit(&colly.LimitRule{DomainGlob: "*", Parallelism: connections}); err != nil {
		log.Fatal(err)
	}
	// Repeats are dropped here, since colly would spend a goroutine on refusing each.
	var queued sync.Map
	crawler.OnHTML("html", func(page *colly.HTMLElement) {
		tried := map[string]bool{}
		for _, href := range page.ChildAttrs("a[href]", "href") {
			href, _, _ = strings.Cut(href, "#")
			if tried[href] {
				continue
			}
			tried[href] = true
			if link, err := page.Request.URL.Parse(href); err == nil && link.Host == seed.Host {
				if _, known := queued.LoadOrStore(link.String(), true); !known {
					_ = crawler.Visit(link.String()) // it refuses only the seed
				}
			}
		}
		if _, err := markdown.ConvertNode(page.DOM.Nodes[0]); err != nil {
			log.Fatal(err)
		}
	})
	if err := crawler.Visit(seed.String()); err != nil {
		log.Fatal(err)
	}
	crawler.Wait()
}
