// Package fair shares what a process has little of (memory, cores, tabs, requests
// in flight) so that no tenant, and no crawl of a tenant, can keep it from the others.
package fair

import "cmp"

// lightTenants is how many tenants at once are sure of the reserve.
const lightTenants = 2

// Key says for whom work is done.
type Key struct {
	Tenant string
	// Job is one of the tenant's crawls, or its calls.
	Job string
}

// Limits size a resource.
type Limits struct {
	// Shared is what all may use between them.
	Shared int64
	// Reserve is what a job or tenant that holds little may take beyond that. Work
	// is not interrupted, so without it a small job would wait for a long one to end.
	Reserve int64
}

// Most is all that can be in use at once.
func (l Limits) Most() int64 { return l.Shared + (1+lightTenants)*l.Reserve }

// Shares counts what each tenant and job holds. It is not safe for concurrent use.
type Shares struct {
	limits  Limits
	total   int64
	tenants map[string]int64
	jobs    map[Key]int64
}

// NewShares returns the shares of a resource that nobody holds yet.
func NewShares(limits Limits) *Shares {
	return &Shares{limits: limits, tenants: map[string]int64{}, jobs: map[Key]int64{}}
}

// Fits reports whether n more fit in the shared part.
func (s *Shares) Fits(n int64) bool { return s.total+n <= s.limits.Shared }

// FitsReserve reports whether key holds so little that it may take n without waiting its turn.
func (s *Shares) FitsReserve(key Key, n int64) bool {
	l := s.limits
	if s.total+n <= l.Shared+l.Reserve && s.jobs[key]+n <= l.Reserve {
		return true
	}
	return s.total+n <= l.Most() && s.tenants[key.Tenant]+n <= l.Reserve
}

// Add counts n more, or fewer if it is negative, as held by key.
func (s *Shares) Add(key Key, n int64) {
	s.total += n
	add(s.tenants, key.Tenant, n)
	add(s.jobs, key, n)
}

func add[K comparable](counts map[K]int64, key K, n int64) {
	counts[key] += n
	if counts[key] == 0 {
		delete(counts, key)
	}
}

// Compare puts first the key whose tenant holds less, and then whose job does.
func (s *Shares) Compare(a, b Key) int {
	if a == b {
		return 0
	}
	return cmp.Or(cmp.Compare(s.tenants[a.Tenant], s.tenants[b.Tenant]), cmp.Compare(s.jobs[a], s.jobs[b]))
}
