package node_test

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/drover/drover/api"
	site "github.com/drover/drover/internal/testing/testsite"
)

const (
	echoedKey = "Zm9v+YmFy/c2VjcmV0=="
	// keyCore is spelled the same in every encoding of echoedKey.
	keyCore = "c2VjcmV0"
)

func served(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body)
	}
}

func withKey(key string) api.ContentArgs {
	return api.ContentArgs{
		Formats: []api.Format{api.FormatMarkdown, api.FormatHTML, api.FormatLinks, api.FormatRawData},
		Options: api.Options{Headers: map[string]string{"X-Api-Key": key}},
	}
}

// hides checks that no row, content or frontier entry of a crawl holds secret.
func (u user) hides(status api.Status, secret string) {
	u.Helper()
	shown := fmt.Sprintf("%+v", do(u, api.URLs, api.URLsArgs{CrawlID: status.CrawlID, Outcome: "skipped"}))
	for _, row := range u.rows(status) {
		shown += fmt.Sprintf("\n%+v %v", row, row.Error)
		for _, ref := range []string{row.MarkdownRef, row.HTMLRef, row.LinksRef, row.RawDataRef} {
			if ref != "" {
				shown += "\n" + u.text(ref)
			}
		}
	}
	if strings.Contains(shown, secret) {
		u.Errorf("%q is shown in %s", secret, shown)
	}
}

func TestRedaction(t *testing.T) {
	inQuery := "/private?key=" + url.QueryEscape(echoedKey)
	together(t, nil, map[string]func(user){
		"ordinary cookies and headers change nothing": func(u user) {
			s := u.site(site.Routes{"/": site.Page("Set verify to true", "/acme-corp/2024-06-20"), "/acme-corp/2024-06-20": site.Page("Notes")})
			status := u.crawl(api.StartArgs{URL: s.URL, ContentArgs: api.ContentArgs{Options: api.Options{
				Headers: map[string]string{"Api-Version": "2024-06-20"},
				Cookies: []api.Cookie{{Name: "sidebar_state", Value: "true"}, {Name: "workspace", Value: "acme-corp"}}}}})
			u.has(status, "/ /acme-corp/2024-06-20")
			u.contains("the text", u.text(u.rows(status)["/"].MarkdownRef), "Set verify to true")
		},
		"an echo is stored in no spelling": func(u user) {
			entities := strings.ReplaceAll(echoedKey, "+", "&#43;")
			s := u.site(site.Routes{
				"/": served("text/html", `<title>`+entities+`</title><meta name=description content="`+entities+`"><meta name=author content="`+entities+`">`+
					`<link rel=canonical href="`+inQuery+`"><p>One `+entities+`, two Zm9v+YmFy<wbr>/c2VjcmV0==, three Zm9v+<b>YmFy</b>/c2VjcmV0==.`+
					`<a href=/json>a</a> <a href="//other.localhost`+inQuery+`">b</a>`),
				"/json": served("application/json", `{"key":"Zm9v\u002BYmFy\/c2VjcmV0=="}`),
			})
			status := u.crawl(api.StartArgs{URL: s.URL, ContentArgs: withKey(echoedKey)})
			u.hides(status, keyCore)
			root := u.rows(status)["/"]
			equal(u, "title", root.Title, "REDACTED")
			u.contains("the text", u.text(root.MarkdownRef), "One REDACTED, two REDACTED, three REDACTED.")
		},
		"a URL with a secret is fetched as it is, also after a resume": func(u user) {
			s := u.site(site.Routes{"/": site.Page("Root", inQuery, "/away"), inQuery: site.Page("Private"),
				"/away": site.Redirect("/" + echoedKey + "/"), "/" + echoedKey + "/": site.Page("Folder", "leaf"), "/" + echoedKey + "/leaf": site.Page("Leaf")})
			status := u.crawl(api.StartArgs{URL: s.URL, BoundsArgs: api.BoundsArgs{MaxPages: 1}, ContentArgs: withKey(echoedKey)})
			status = u.wait(do(u, api.Resume, api.ResumeArgs{CrawlID: status.CrawlID, BoundsArgs: api.BoundsArgs{MaxPages: 9}}))
			equal(u, "stored", status.Counts.Stored, 4)
			for _, target := range []string{inQuery, "/" + echoedKey + "/", "/" + echoedKey + "/leaf"} {
				equal(u, "requests for "+target, len(s.Hits(target)), 1)
			}
			u.hides(status, keyCore)
		},
		"a rendered page's links are read before it is redacted": func(u user) {
			s := u.site(site.Routes{"/": served("text/html", `<p>Root</p><a id=a>Go</a><script>a.href = "`+inQuery+`"</script>`), inQuery: site.Page("Private")})
			rendition := withKey(echoedKey)
			rendition.Options.JSRender = &api.JSRender{}
			status := u.crawl(api.StartArgs{URL: s.URL, ContentArgs: rendition})
			equal(u, "stored", status.Counts.Stored, 2)
			equal(u, "requests", len(s.Hits(inQuery)), 1)
			u.hides(status, keyCore)
		},
		"a secret that a seed spells keeps its scope": func(u user) {
			s := u.site(site.Routes{"/first/": site.Page("First"), "/opensesame/": site.Page("Second", "leaf"), "/opensesame/leaf": site.Page("Leaf")})
			status := u.crawl(api.StartArgs{URLs: []string{s.URL + "/first/", s.URL + "/opensesame/"}, ContentArgs: withKey("opensesame")})
			u.has(status, "/first/ /opensesame/ /opensesame/leaf")
		},
	})
}
