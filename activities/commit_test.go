package activities

import (
	"fmt"
	"testing"

	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/fair"
	"github.com/drover/drover/internal/frontier"
	"github.com/drover/drover/internal/visit"
)

func TestTakeBatchBoundsEachTransaction(t *testing.T) {
	memory := fair.NewBudget(fair.Limits{Shared: 1 << 30})
	page := func(links int, bytes int64) *visit.Outcome {
		outcome := &visit.Outcome{Result: frontier.Result{Links: make([]weburl.URL, links)}, Memory: memory.Hold(fair.Key{})}
		check(t, outcome.Memory.Grow(t.Context(), bytes))
		return outcome
	}
	sitemap := func(links int) *visit.Outcome {
		outcome := page(links, 1)
		outcome.Listed = true
		return outcome
	}
	for name, test := range map[string]struct {
		batch []*visit.Outcome
		// want has the links of each result, by transaction.
		want string
	}{
		"small pages go together":      {[]*visit.Outcome{page(1, 1), page(2, 1), page(3, 1)}, "[[1 2 3]]"},
		"cut by links":                 {[]*visit.Outcome{page(batchLinks-1, 1), page(1, 1), page(2, 1)}, "[[59999 1] [2]]"},
		"cut by bytes":                 {[]*visit.Outcome{page(1, batchBytes-1), page(2, 1), page(3, 1)}, "[[1 2] [3]]"},
		"a huge page goes whole":       {[]*visit.Outcome{page(2*batchLinks, 2*batchBytes), page(1, 1)}, "[[120000] [1]]"},
		"a sitemap at the limit":       {[]*visit.Outcome{sitemap(listingLinks), page(1, 1)}, "[[20000 1]]"},
		"a long sitemap goes in parts": {[]*visit.Outcome{page(1, 1), sitemap(2*listingLinks + 5), page(2, 1)}, "[[1 20000] [20000] [5 2]]"},
	} {
		l := &lane{batch: test.batch}
		var transactions [][]int
		usedUp := 0
		for len(l.batch) > 0 {
			results, taken := l.takeBatch()
			var links []int
			for _, result := range results {
				links = append(links, len(result.Links))
			}
			transactions = append(transactions, links)
			usedUp += len(taken)
		}
		equal(t, name, fmt.Sprint(transactions), test.want)
		equal(t, name+": outcomes used up", usedUp, len(test.batch))
	}
}
