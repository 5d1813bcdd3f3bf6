package crawl

import (
	"encoding/json"
	"slices"
	"time"
)

// Spec is what a crawl was asked to do, with every default filled in. It holds
// no secret: those are sealed apart, as Secrets.
type Spec struct {
	// Scrape fetches the seeds alone, and follows no link.
	Scrape bool `json:"scrape,omitempty"`
	// Seeds is how many there are; the URLs are in the frontier.
	Seeds          int      `json:"seeds"`
	Bounds         Bounds   `json:"bounds"`
	Rules          Rules    `json:"rules"`
	Formats        []Format `json:"formats"`
	Options        Options  `json:"options"`
	DelayMs        int      `json:"delayMs,omitempty"`
	MaxConcurrency int      `json:"maxConcurrency,omitempty"`
	IgnoreRobots   bool     `json:"ignoreRobots,omitempty"`
	// Webhook is set when the sealed secrets hold one.
	Webhook bool `json:"webhook,omitempty"`
}

// Wants reports whether the crawl stores this format.
func (s Spec) Wants(format Format) bool { return slices.Contains(s.Formats, format) }

// Renders reports whether pages go through a browser.
func (s Spec) Renders() bool { return s.Options.JSRender != nil || s.Wants(Screenshot) || s.Wants(PDF) }

// Delay is the caller's own pause between requests to one host.
func (s Spec) Delay() time.Duration { return time.Duration(s.DelayMs) * time.Millisecond }

// FollowsLinks reports whether links on pages join the frontier.
func (s Spec) FollowsLinks() bool { return !s.Scrape && s.Rules.Sitemap != SitemapOnly }

// ReadsListings reports whether sitemaps and llms.txt are read.
func (s Spec) ReadsListings() bool { return !s.Scrape && s.Rules.Sitemap != SitemapSkip }

// Bounds end a crawl. Each is a total over all its runs.
type Bounds struct {
	MaxPages   int64 `json:"maxPages"`
	MaxDepth   *int  `json:"maxDepth,omitempty"`
	MaxBytes   int64 `json:"maxBytes"`
	MaxSeconds int64 `json:"maxSeconds"`
}

// DefaultBounds apply where a caller gives none.
func DefaultBounds() Bounds { return Bounds{MaxPages: 100, MaxBytes: 1 << 30, MaxSeconds: 3600} }

// Webhook receives a crawl's events.
type Webhook struct {
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers,omitempty"`
	// Metadata is any JSON, echoed in each event.
	Metadata map[string]json.RawMessage `json:"metadata,omitempty"`
	Events   []string                   `json:"events,omitempty" enum:"started,page,completed,failed"`
}

// UnmarshalJSON also takes a bare URL.
func (w *Webhook) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &w.URL) == nil {
		return nil
	}
	type fields Webhook
	return json.Unmarshal(data, (*fields)(w))
}

// Secrets are the parts of a request that are encrypted at rest.
type Secrets struct {
	Headers map[string]string `json:"headers,omitempty"`
	Cookies []Cookie          `json:"cookies,omitempty"`
	// Typed is the text of each fill action, by the action's index.
	Typed map[int]string `json:"typed,omitempty"`
	// Origins are the seeds' own: the only ones that get Headers and Cookies.
	Origins []string `json:"origins,omitempty"`
	Webhook *Webhook `json:"webhook,omitempty"`
}

// Private reports whether pages fetched with these secrets may differ from
// what anyone else is shown.
func (s Secrets) Private() bool { return len(s.Headers)+len(s.Cookies)+len(s.Typed) > 0 }

// SplitSecrets returns the options without their secrets, and the secrets.
func (o Options) SplitSecrets() (Options, Secrets) {
	secrets := Secrets{Headers: o.Headers, Cookies: o.Cookies, Typed: map[int]string{}}
	o.Headers, o.Cookies = nil, nil
	return o.withActions(func(i int, action *Action) {
		if action.Text != "" {
			secrets.Typed[i], action.Text = action.Text, ""
		}
	}), secrets
}

// WithSecrets undoes SplitSecrets.
func (o Options) WithSecrets(secrets Secrets) Options {
	o.Headers, o.Cookies = secrets.Headers, secrets.Cookies
	return o.withActions(func(i int, action *Action) { action.Text = secrets.Typed[i] })
}

// withActions edits a copy of the actions, which o shares with its source.
func (o Options) withActions(edit func(int, *Action)) Options {
	if o.JSRender == nil {
		return o
	}
	render := *o.JSRender
	render.Actions = slices.Clone(render.Actions)
	for i := range render.Actions {
		edit(i, &render.Actions[i])
	}
	o.JSRender = &render
	return o
}
