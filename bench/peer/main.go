// Command peer is the in-memory crawler that bench/race compares with: colly and
// html-to-markdown, keeping nothing. Its own module keeps them out of Drover's.
package main

import (
	"log"
	"net/http"
	"net/url"
	"os"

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
	crawler.OnHTML("html", func(page *colly.HTMLElement) {
		tried := map[string]bool{}
		for _, href := range page.ChildAttrs("a[href]", "href") {
			link, err := page.Request.URL.Parse(href)
			if err != nil || link.Host != seed.Host {
				continue
			}
			if link.Fragment = ""; !tried[link.String()] {
				tried[link.String()] = true
				_ = crawler.Visit(link.String()) // most are refused as already visited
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
