package firecrawl

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/oneline"
)

const (
	// The range of one request's timeout, in milliseconds.
	leastTimeout, mostTimeout = 1000, 60000
	// scrollStep is the height of the browser's window.
	scrollStep = 800
)

// scrapeOptions are Firecrawl's options for each page.
type scrapeOptions struct {
	Formats         []json.RawMessage `json:"formats,omitempty" max:"20"`
	OnlyMainContent *bool             `json:"onlyMainContent,omitempty"`
	IncludeTags     []string          `json:"includeTags,omitempty" max:"100"`
	ExcludeTags     []string          `json:"excludeTags,omitempty" max:"100"`
	Headers         map[string]string `json:"headers,omitempty"`
	Timeout         int               `json:"timeout,omitempty" min:"1" max:"300000"`
	WaitFor         int               `json:"waitFor,omitempty" min:"0" max:"60000"`
	MaxAge          int64             `json:"maxAge,omitempty" min:"0"`
	Mobile          bool              `json:"mobile,omitempty"`
	Actions         []json.RawMessage `json:"actions,omitempty" max:"99"`
	Parsers         []json.RawMessage `json:"parsers,omitempty" max:"20"`
	Location        location          `json:"location,omitzero"`
	Proxy           string            `json:"proxy,omitempty" enum:"basic,auto"`
}

type location struct {
	Country   string   `json:"country,omitempty"`
	Languages []string `json:"languages,omitempty" max:"100"`
}

// maxAgeSeconds is cut at a century, for callers who mean "any age".
func (o scrapeOptions) maxAgeSeconds() int64 { return min(o.MaxAge/1000, 100*365*24*3600) }

func (o scrapeOptions) contentArgs() (r api.ContentArgs, err error) {
	r.Options = api.Options{OnlyMainContent: o.OnlyMainContent, IncludeTags: o.IncludeTags, ExcludeTags: o.ExcludeTags,
		Headers: o.headers(), Mobile: o.Mobile}
	if o.Timeout > 0 {
		r.Options.Timeout = min(max(o.Timeout, leastTimeout), mostTimeout)
	}
	if o.Location.Country != "" {
		r.Options.Proxy = &api.ProxyOptions{Country: strings.ToLower(o.Location.Country)}
	}
	if err := checkParsers(o.Parsers); err != nil {
		return r, err
	}
	render := api.JSRender{WaitFor: o.WaitFor}
	for i, raw := range o.Actions {
		step, err := translateAction(fmt.Sprintf("actions[%d]", i), raw)
		if err != nil {
			return r, err
		}
		render.Actions = append(render.Actions, step)
	}
	for i, raw := range o.Formats {
		format, fullPage, err := translateFormat(fmt.Sprintf("formats[%d]", i), raw)
		if err != nil {
			return r, err
		}
		if fullPage {
			// With no screenshot of its own, a page's is that of its last action.
			render.Actions = append(render.Actions, api.Action{Type: "screenshot", FullScreenshot: true})
		} else {
			r.Formats = append(r.Formats, format)
		}
	}
	if render.WaitFor > 0 || len(render.Actions) > 0 {
		r.Options.JSRender = &render
	}
	return r, nil
}

func (o scrapeOptions) headers() map[string]string {
	const name = "Accept-Language"
	given := slices.ContainsFunc(slices.Collect(maps.Keys(o.Headers)), func(key string) bool { return http.CanonicalHeaderKey(key) == name })
	if given || len(o.Location.Languages) == 0 {
		return o.Headers
	}
	headers := map[string]string{name: strings.Join(o.Location.Languages, ", ")}
	maps.Copy(headers, o.Headers)
	return headers
}

// typeOf reads an item's type ahead of its other fields, so that an unsupported
// type is what the error names.
func typeOf(raw json.RawMessage) string {
	var item struct{ Type string }
	if json.Unmarshal(raw, &item.Type) != nil {
		_ = json.Unmarshal(raw, &item) // any other shape has no type, which is refused
	}
	return oneline.Shorten(item.Type, 40)
}

// picture holds a screenshot's options. Quality is for JPEG, and the PNG sent has all of it.
type picture struct {
	FullPage bool `json:"fullPage,omitempty"`
	Quality  int  `json:"quality,omitempty" min:"1" max:"100"`
}

func translateFormat(path string, raw json.RawMessage) (_ api.Format, fullPage bool, _ error) {
	name := typeOf(raw)
	format, ok := map[string]api.Format{"markdown": api.FormatMarkdown, "html": api.FormatHTML, "rawHtml": api.FormatRawData,
		"links": api.FormatLinks, "screenshot": api.FormatScreenshot}[name]
	if !ok {
		return "", false, within(path, unsupported(fmt.Sprintf("the format %q", name), "use markdown, html, rawHtml, links or screenshot"))
	}
	item, err := decodeTyped[struct {
		Type string `json:"type"`
		picture
	}](path, raw)
	return format, format == api.FormatScreenshot && item.FullPage, err
}

// checkParsers accepts only what Drover always does: read a PDF's own text, all of it.
func checkParsers(parsers []json.RawMessage) error {
	if parsers != nil && len(parsers) == 0 {
		return unsupported("an empty list of parsers", "leave it out: a PDF always gives its text")
	}
	for i, raw := range parsers {
		if _, err := decodeTyped[struct {
			Type string `json:"type" enum:"pdf"`
			Mode string `json:"mode,omitempty" enum:"fast,auto"`
		}](fmt.Sprintf("parsers[%d]", i), raw); err != nil {
			return err
		}
	}
	return nil
}

type action struct {
	Type         string `json:"type"`
	Selector     string `json:"selector,omitempty"`
	Milliseconds int    `json:"milliseconds,omitempty" min:"1" max:"60000"`
	Text         string `json:"text,omitempty"`
	Direction    string `json:"direction,omitempty" enum:"up,down"`
	Script       string `json:"script,omitempty"`
	picture
}

func translateAction(path string, raw json.RawMessage) (api.Action, error) {
	a, err := decode[action](path, raw)
	switch name := typeOf(raw); name {
	case "wait":
		if a.Selector != "" {
			return api.Action{Type: "waitSelector", Selector: a.Selector, Milliseconds: a.Milliseconds}, err
		}
		return api.Action{Type: "wait", Milliseconds: a.Milliseconds}, err
	case "click":
		return api.Action{Type: "click", Selector: a.Selector}, err
	case "write":
		// Firecrawl types into whatever the last click focused.
		if a.Selector == "" {
			a.Selector = ":focus"
		}
		return api.Action{Type: "fill", Selector: a.Selector, Text: a.Text}, err
	case "scroll":
		distance := scrollStep
		if a.Direction == "up" {
			distance = -scrollStep
		}
		return api.Action{Type: "scrollY", Selector: a.Selector, Y: &distance}, err
	case "executeJavascript":
		return api.Action{Type: "execute", Execute: a.Script}, err
	case "screenshot":
		return api.Action{Type: "screenshot", FullScreenshot: a.FullPage}, err
	default:
		return api.Action{}, within(path, unsupported(fmt.Sprintf("the action %q", name),
			"use wait, click, write, scroll, executeJavascript or screenshot"))
	}
}
