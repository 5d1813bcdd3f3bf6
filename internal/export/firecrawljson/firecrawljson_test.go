package firecrawljson

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/drover/drover/api"
)

func TestADocumentHasAKeyForEachTextFormatAskedFor(t *testing.T) {
	page := api.Page{URL: "https://site.test/b", RequestedURL: "https://site.test/a", Title: "Title"}
	asked := []api.Format{api.FormatMarkdown, api.FormatHTML, api.FormatLinks, api.FormatScreenshot, api.FormatPDF}
	got, err := json.Marshal(NewDocument(page, asked, []Content{
		{Format: api.FormatMarkdown, Data: []byte("Text")},
		{Format: api.FormatLinks, Data: []byte("a\nb\n")},
		{Format: api.FormatPDF, Data: []byte("pdf")},
		{Format: api.FormatScreenshot, Action: true, Data: []byte("png")},
	}))
	const want = `{"markdown":"Text","html":"","links":["a","b"],"screenshot":"data:image/png;base64,cG5n","pdf":"data:application/pdf;base64,cGRm",` +
		`"actions":{"screenshots":["data:image/png;base64,cG5n"]},"metadata":{"sourceURL":"https://site.test/a","url":"https://site.test/b","title":"Title"}}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestADocumentSaysWhyItLacksContent(t *testing.T) {
	markdown := []api.Format{api.FormatMarkdown}
	if got := NewDocument(api.Page{Error: &api.Error{Message: "gone"}}, markdown, nil); got.Metadata.Error != "gone" || got.Warning != "" {
		t.Errorf("a failed page: %+v", got)
	}
	if got := NewDocument(api.Page{Warning: "First.", Truncated: true}, markdown, nil).Warning; !strings.HasPrefix(got, "First. The page is cut") {
		t.Errorf("a cut page: %q", got)
	}
	if got := NewDocument(api.Page{}, markdown, nil).Warning; !strings.Contains(got, "binary") {
		t.Errorf("a page without Markdown: %q", got)
	}
}

func TestRawHTMLIsUTF8OrEmpty(t *testing.T) {
	for _, c := range []struct{ contentType, body, want string }{
		{"text/html", "<p>café", "<p>café"},
		{"text/html", "<p>caf\xe9", "<p>café"},
		{"image/png", "\x89PNG\r\n\x1a\n\x00", ""},
	} {
		page := api.Page{URL: "https://site.test/", ContentType: c.contentType}
		got := NewDocument(page, nil, []Content{{Format: api.FormatRawData, Data: []byte(c.body)}})
		if *got.RawHTML != c.want || (got.Warning != "") != (c.want == "") {
			t.Errorf("%q: got %q, with the warning %q", c.body, *got.RawHTML, got.Warning)
		}
	}
}

func TestEachStateHasAStatus(t *testing.T) {
	for _, c := range []struct {
		state api.State
		stop  api.StopCause
		want  Status
		says  string
	}{
		{api.StateRunning, "", Scraping, ""},
		{api.StateCompleted, "", Completed, ""},
		{api.StateFailed, "", Failed, "no page could be read"},
		{api.StateStopped, api.StopRequest, Cancelled, "drover resume"},
		{api.StateStopped, api.StopHostDown, Failed, "stopped answering"},
		{api.StateStopped, api.StopMaxPages, Completed, "its limit"},
		{api.StateStopped, api.StopMaxDepth, Completed, "its maxDiscoveryDepth"},
		{api.StateStopped, api.StopMaxBytes, Completed, "its maxBytes"},
	} {
		if got := JobStatusOf(c.state, c.stop, nil); got.Status != c.want || !strings.Contains(got.Warning+got.Error, c.says) {
			t.Errorf("%s by %q: got %+v", c.state, c.stop, got)
		}
	}
}
