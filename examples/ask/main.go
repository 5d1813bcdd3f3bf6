// Command ask crawls a site, and prints the passages that answer a question. It is a
// module of its own, as a program that uses Drover would be.
//
//	DROVER_SERVER=http://127.0.0.1:7878 DROVER_TOKEN=drv_… go run . https://go.dev/doc/ 'how do I profile a program?'
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/client"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: ask URL QUESTION")
	}
	drover := client.New(os.Getenv("DROVER_SERVER"), os.Getenv("DROVER_TOKEN"))
	if err := ask(context.Background(), drover, os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func ask(ctx context.Context, drover *client.Client, site, question string) error {
	status, err := drover.Start(ctx, api.StartArgs{URL: site})
	if err != nil {
		return err
	}
	for page, err := range drover.FollowPages(ctx, api.PagesArgs{CrawlID: status.CrawlID}) {
		if err != nil {
			return err
		}
		log.Println(page.Status, page.URL)
	}

	search := api.SearchArgs{CrawlID: status.CrawlID, Query: question, Limit: 3}
	hits, err := drover.Search(ctx, search)
	// Pages are indexed a moment after they are stored.
	for err == nil && hits.IndexedPages < hits.StoredPages {
		time.Sleep(time.Second / 4)
		hits, err = drover.Search(ctx, search)
	}
	for _, hit := range hits.Results {
		// Quoted, as a site's text could otherwise steer the terminal.
		fmt.Printf("%s\n%q\n", hit.URL, hit.Highlights)
	}
	return err
}
