package search

import (
	"cmp"
	"maps"
	"slices"

	"github.com/drover/drover/internal/store"
)

// roundRobin remembers in which order this worker last served its tenants.
type roundRobin struct {
	count int64
	last  map[string]int64
}

// order groups backlogs by tenant, the longest unserved first. A tenant's own
// start with the crawl that has waited longest, and go on by how little they have to do.
func (r *roundRobin) order(backlogs []store.Backlog) [][]store.Backlog {
	byTenant := map[string][]store.Backlog{}
	for _, backlog := range backlogs {
		byTenant[backlog.Tenant] = append(byTenant[backlog.Tenant], backlog)
	}
	for _, own := range byTenant {
		slices.SortFunc(own, func(a, b store.Backlog) int {
			return cmp.Or(a.ServedAt.Compare(b.ServedAt), cmp.Compare(a.Rows, b.Rows))
		})
		slices.SortStableFunc(own[1:], func(a, b store.Backlog) int { return cmp.Compare(a.Rows, b.Rows) })
	}
	return slices.SortedFunc(maps.Values(byTenant), func(a, b []store.Backlog) int {
		return cmp.Or(cmp.Compare(r.last[a[0].Tenant], r.last[b[0].Tenant]), a[0].ServedAt.Compare(b[0].ServedAt))
	})
}

func (r *roundRobin) served(tenant string) {
	if r.last == nil {
		r.last = map[string]int64{}
	}
	r.count++
	r.last[tenant] = r.count
}
