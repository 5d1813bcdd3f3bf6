package visit

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/testing/testsite"
)

func TestMarkdownBesideAPageIsPreferred(t *testing.T) {
	f := start(t, routes{
		"/guide.html": serve("text/html", testsite.HTML("From HTML", "/next"), "ETag", `"html"`),
		"/guide.md":   serve("text/plain", "# By path"),
		"/shell":      serve("text/html", `<link rel=alternate type=text/markdown href=/named><div id=root></div><script src=/app.js></script>`),
		"/named":      serve("text/markdown", "# By link"),
	})
	f.spec.Options.PreferMarkdown = true
	out := f.link("/guide.html")
	f.holds(out, api.FormatMarkdown, "# By path")
	f.equal("the HTML's links, without its ETag", []any{out.Links, out.Record.ETag}, "[[/next] ]")
	out = f.link("/shell")
	f.holds(out, api.FormatMarkdown, "# By link")
	f.equal("the warning", out.Record.Page.Warning+string(out.Record.Page.WarningCode), "")
}

func TestNegotiatedMarkdownGetsTheLinksOfItsHTML(t *testing.T) {
	f := start(t, routes{"/": func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Accept") == acceptMarkdown {
			serve("text/markdown", "[a](/in-markdown)")(w, r)
			return
		}
		testsite.Page("Title", "/in-html")(w, r)
	}})
	f.spec.Options.PreferMarkdown = true
	out := f.link("/")
	f.holds(out, api.FormatMarkdown, "[a](/in-markdown)")
	f.equal("title and links", []any{out.Record.Page.Title, out.Links}, "[Title [/in-html /in-markdown]]")
}

func TestASiteWithoutMarkdownIsSoonLeftAlone(t *testing.T) {
	f := start(t, routes{"*": testsite.Page("The page for every path")})
	f.spec.Options.PreferMarkdown = true
	for i := range maxGuesses + 1 {
		f.holds(f.link(fmt.Sprint("/", i)), api.FormatMarkdown, "The page for every path\n")
	}
	f.equal("guesses for the first and the last page", []int{len(f.site.Hits("/0.md")), len(f.site.Hits(fmt.Sprint("/", maxGuesses, ".md")))}, "[1 0]")
}
