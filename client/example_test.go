package client_test

import (
	"context"
	"fmt"
	"log"

	"github.com/drover/drover/api"
	"github.com/drover/drover/client"
)

// serverURL, token and siteURL belong to a Drover and a small site that the tests start.

func Example() {
	ctx := context.Background()
	drover := client.New(serverURL, token)

	status, err := drover.Start(ctx, api.StartArgs{URL: siteURL, BoundsArgs: api.BoundsArgs{MaxPages: 50}})
	if err != nil {
		log.Fatal(err)
	}
	status, err = drover.Wait(ctx, status.CrawlID)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(status.State, status.Counts.Stored)
	// Output: completed 2
}

func ExampleOperations_FollowPages() {
	ctx := context.Background()
	drover := client.New(serverURL, token)

	status, err := drover.Start(ctx, api.StartArgs{URL: siteURL})
	if err != nil {
		log.Fatal(err)
	}
	for page, err := range drover.FollowPages(ctx, api.PagesArgs{CrawlID: status.CrawlID}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(page.Depth, page.Title)
	}
	// Output:
	// 0 Harbour office
	// 1 A berth costs 12 euros a night.
}

func ExampleOperations_Chunks() {
	ctx := context.Background()
	drover := client.New(serverURL, token)

	scraped, err := drover.Scrape(ctx, api.ScrapeArgs{URL: siteURL + "/fees"})
	if err != nil {
		log.Fatal(err)
	}
	for chunk, err := range drover.Chunks(ctx, api.ReadArgs{Ref: scraped.Pages[0].MarkdownRef, Length: 16}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("%d %q\n", chunk.Offset, *chunk.Text)
	}
	// Output:
	// 0 "A berth costs 12"
	// 16 " euros a night.\n"
}

func Example_errors() {
	_, err := client.New(serverURL, token).Stop(context.Background(), "no-such-crawl")
	if api.CodeOf(err) == api.CodeNotFound {
		fmt.Println("there is nothing to stop")
	}
	// Output: there is nothing to stop
}
