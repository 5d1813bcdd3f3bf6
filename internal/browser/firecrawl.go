package browser

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/drover/drover/api"
)

// firecrawl speaks POST /v2/scrape.
type firecrawl struct{}

type firecrawlRequest struct {
	URL      string            `json:"url"`
	Formats  []string          `json:"formats"`
	Headers  map[string]string `json:"headers"`
	Timeout  int64             `json:"timeout"`
	WaitFor  int               `json:"waitFor,omitempty"`
	Mobile   bool              `json:"mobile,omitempty"`
	Actions  []firecrawlAction `json:"actions,omitempty"`
	Location map[string]string `json:"location,omitempty"`
	// Proxy is "basic", since the default may turn to a disguise.
	Proxy string `json:"proxy"`
	// These are sent as zero to turn off the service's defaults.
	MaxAge              int  `json:"maxAge"`
	StoreInCache        bool `json:"storeInCache"`
	OnlyMainContent     bool `json:"onlyMainContent"`
	SkipTLSVerification bool `json:"skipTlsVerification"`
}

type firecrawlAction struct {
	Type         string `json:"type"`
	Selector     string `json:"selector,omitempty"`
	Milliseconds int    `json:"milliseconds,omitempty"`
	Script       string `json:"script,omitempty"`
	FullPage     bool   `json:"fullPage,omitempty"`
}

type firecrawlAnswer struct {
	Data struct {
		RawHTML    string `json:"rawHtml"`
		Screenshot string `json:"screenshot"`
		Actions    struct {
			Screenshots []string `json:"screenshots"`
			PDFs        []string `json:"pdfs"`
		} `json:"actions"`
		Metadata struct {
			URL        string `json:"url"`
			StatusCode int    `json:"statusCode"`
		} `json:"metadata"`
	} `json:"data"`
}

func (firecrawl) unsupported(options api.Options, _ bool) string {
	for i, action := range scriptOf(options).Actions {
		if firecrawlActions(action) == nil {
			return fmt.Sprintf("options.jsRender.actions[%d] (%s)", i, action.Type)
		}
	}
	return ""
}

// firecrawlActions translates action, or returns nil.
func firecrawlActions(action api.Action) []firecrawlAction {
	run := func(script string) []firecrawlAction {
		return []firecrawlAction{{Type: "executeJavascript", Script: script}}
	}
	scrolled := "window"
	if action.Selector != "" {
		quoted, _ := json.Marshal(action.Selector) // a string always encodes
		scrolled = "document.querySelector(" + string(quoted) + ")"
	}
	switch action.Type {
	case "click":
		steps := []firecrawlAction{{Type: "click", Selector: action.Selector}}
		if action.WaitSelector != "" {
			steps = append(steps, firecrawlAction{Type: "wait", Selector: action.WaitSelector})
		}
		return steps
	case "wait":
		return []firecrawlAction{{Type: "wait", Milliseconds: action.Milliseconds}}
	case "waitSelector":
		return []firecrawlAction{{Type: "wait", Selector: action.Selector}}
	case "scrollX":
		return run(fmt.Sprintf("%s.scrollBy(%d, 0)", scrolled, *action.X))
	case "scrollY":
		return run(fmt.Sprintf("%s.scrollBy(0, %d)", scrolled, *action.Y))
	case "scrollTo":
		return run(scrolled + ".scrollIntoView()")
	case "execute":
		return run(action.Execute)
	case "screenshot":
		if action.ParticularScreenshot == "" {
			return []firecrawlAction{{Type: "screenshot", FullPage: action.FullScreenshot}}
		}
	}
	return nil
}

func (firecrawl) render(ctx context.Context, service *remote, req Request) (*remotePage, error) {
	script := req.script()
	request := firecrawlRequest{
		URL:     req.URL.String(),
		Formats: []string{"rawHtml"},
		Headers: map[string]string{"User-Agent": service.client.UserAgent(req.Options.Mobile)},
		Timeout: timeLimit(req).Milliseconds(),
		WaitFor: script.WaitFor,
		Mobile:  req.Options.Mobile,
		Proxy:   "basic",
	}
	if country := req.Options.Country(); country != "" {
		request.Location = map[string]string{"country": strings.ToUpper(country)}
	}
	if script.WaitForSelector != "" {
		request.Actions = []firecrawlAction{{Type: "wait", Selector: script.WaitForSelector}}
	}
	for _, action := range script.Actions {
		request.Actions = append(request.Actions, firecrawlActions(action)...)
	}
	if req.Screenshot {
		request.Formats = append(request.Formats, "screenshot")
	}
	if req.PDF {
		request.Actions = append(request.Actions, firecrawlAction{Type: "pdf"})
	}

	var answer firecrawlAnswer
	if err := service.post(ctx, req, "/v2/scrape", nil, request, &answer); err != nil {
		return nil, err
	}
	data := answer.Data
	page := &remotePage{
		url: data.Metadata.URL, status: data.Metadata.StatusCode, html: data.RawHTML,
		screenshot: data.Screenshot, actionScreenshots: data.Actions.Screenshots,
	}
	if len(data.Actions.PDFs) > 0 {
		page.pdf = data.Actions.PDFs[0]
	}
	return page, nil
}
