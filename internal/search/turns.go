package search

import (
	"cmp"
	"maps"
	"slices"

	"github.com/drover/drover/internal/store"
)

// turns remembers in which order this worker last served its tenants.
type turns struct {
	count int64
	last  map[string]int64
}

// order groups backlogs by tenant, the longest unserved first. A tenant's own
// start with the crawl that has waited longest, and go on by how little they have to do.
func (t *turns) order(backlogs []store.Backlog) [][]store.Backlog {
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
		return cmp.Or(cmp.Compare(t.last[a[0].Tenant], t.last[b[0].Tenant]), a[0].ServedAt.Compare(b[0].ServedAt))
	})
}

func (t *turns) served(tenant string) {
	if t.last == nil {
		t.last = map[string]int64{}
	}
	t.count++
	t.last[tenant] = t.count
}
