package feed

import (
	"fmt"
	"testing"

	"github.com/drover/drover/internal/convert/document"
	"github.com/drover/drover/internal/crawl/weburl"
)

var base, _ = weburl.Parse("https://a.test/docs/")

const rss = `<rss><channel><title>News &amp; views</title><image><title>Logo</title></image><description>Daily</description>
<item><title>One [draft]</title><media:title>No</media:title><link>/one</link><pubDate>1 Jan 2027</pubDate>
<description>&lt;p&gt;Tides &lt;b&gt;rise&lt;/b&gt;.&lt;script&gt;x()&lt;/script&gt;</description></item>
<item><description>No link</description></item><item><title>Cut`

func TestConvert(t *testing.T) {
	const atom = `<feed><entry><link href="a"/><content type="xhtml"><div><p>A</p><p>B</p></div></content></entry></feed>`
	const permalink = `<rss><item><guid>https://a.test/g</guid><content:encoded>All</content:encoded><dc:date>Today</dc:date></item></rss>`
	for text, want := range map[string]struct{ title, markdown, links string }{
		rss:        {"News & views", "# News & views\n\nDaily\n\n- [One \\[draft\\]](https://a.test/one) (1 Jan 2027): Tides rise.\n- No link\n", "[https://a.test/one]"},
		atom:       {"", "- [https://a.test/docs/a](https://a.test/docs/a): A B\n", "[https://a.test/docs/a]"},
		permalink:  {"", "- [https://a.test/g](https://a.test/g) (Today): All\n", "[https://a.test/g]"},
		"<other/>": {"", "<other/>", "[]"},
	} {
		doc, err := convert(t.Context(), document.Input{Body: []byte(text), URL: base})
		if err != nil || doc.Title != want.title || string(doc.Markdown) != want.markdown || fmt.Sprint(doc.Links) != want.links {
			t.Errorf("got %q, %q, %v, %v; want %q", doc.Title, doc.Markdown, doc.Links, err, want)
		}
	}
}
