package firecrawl

import (
	"cmp"

	"github.com/drover/drover/internal/crawl"
)

// Status is a job's state, in the only words that Firecrawl's clients know.
type Status string

// The statuses.
const (
	Scraping  Status = "scraping"
	Completed Status = "completed"
	Failed    Status = "failed"
	Cancelled Status = "cancelled"
)

// Standing is a Status, and what it leaves unsaid.
type Standing struct {
	Status  Status `json:"status,omitempty"`
	Warning string `json:"warning,omitempty"`
	Error   string `json:"error,omitempty"`
}

// StandingOf translates a crawl's state.
func StandingOf(state crawl.State, stop crawl.Stop, cause *crawl.Error) Standing {
	switch {
	case state == crawl.Running:
		return Standing{Status: Scraping}
	case state == crawl.Completed:
		return Standing{Status: Completed}
	case state == crawl.Unread:
		return Standing{Status: Failed, Error: cmp.Or(cause, &crawl.Error{Message: "no page could be read"}).Message}
	case stop == crawl.Request:
		return Standing{Status: Cancelled, Error: "the job was cancelled; `drover resume` continues it"}
	case stop == crawl.HostDown:
		return Standing{Status: Failed, Error: "the site stopped answering while pages remained; `drover resume` continues the job"}
	}
	bound := cmp.Or(map[crawl.Stop]string{crawl.MaxPages: "limit", crawl.MaxDepth: "maxDiscoveryDepth"}[stop], string(stop))
	return Standing{Status: Completed,
		Warning: "The job reached its " + bound + " while pages remained; `drover resume` with a higher " + string(stop) + " continues it."}
}
