package dom

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/net/html"
	"pgregory.net/rapid"
)

// shape writes a tree as tag(children), with its text as it is.
func shape(t *Tree, n ID) string {
	if t.Tag(n) == Text {
		return t.Text(n)
	}
	var inside string
	for c := range t.Children(n) {
		inside += shape(t, c)
	}
	if n == 0 || t.Tag(n) == Boundary {
		return inside
	}
	return t.Name(n) + "(" + inside + ")"
}

func TestRepair(t *testing.T) {
	for src, want := range map[string]string{
		"<p>a<p>b<div>c</div>":                               "p(a)p(b)div(c)",
		"<ul><li>a<ul><li>b<li>c</ul><li>d</ul>":             "ul(li(aul(li(b)li(c)))li(d))",
		"<dl><dt>a<dd>b<dt>c</dl>":                           "dl(dt(a)dd(b)dt(c))",
		"<table><td>a<td>b<tr><th>c</table>d":                "table(tr(td(a)td(b))tr(th(c)))d",
		"<table>a<tr><b>b</b><td>c</table>":                  "ab(b)table(tr(td(c)))",
		"<table><a><form><a>1<col>2":                         "a(form())a(1)2table(col())",
		"<b>1<p>2</b>3</p>":                                  "b(1)p(b(2)3)",
		"<a>1<div>2<a>3</a></div>":                           "a(1)div(a(2)a(3))",
		"<h1>a<h2>b</h1>c":                                   "h1(a)h2(b)c",
		"<span><div>a</span>b</div>":                         "span(div(ab))",
		"<svg><path/><g>a<p>b":                               "svg(path()g(a))p(b)",
		"<x-a><X-B>a</x-a>b":                                 "x-a(x-b(a))b",
		"<script><!--<script></script>--></script>a":         "script(<!--<script></script>-->)a",
		"<title>a<b>&lt;</title>":                            "title(a<b><)",
		"<noscript><div><iframe></noscript>a":                "noscript(div(iframe()))a",
		"a<!-->b<!--->c<!-- > --!>d<?x>e</>f< g<a href='h>i": "abcdef< g",
		`<?xml version="1.0"?><script src="a"/><p>b`:         "script()p(b)",
		"a\x00b&notit;&#x41;&#0;":                            "ab¬it;A\ufffd",
		`<p><template id="B:0"></template><i>Wait</i><!--/$--></p><div hidden id="S:0"></div>`:                           "p(template())div()",
		`<main><!--$?--><template id="B:0"></template><i>Wait</i><!--/$--></main><div hidden id="S:0"><p>late</p></div>`: "main(p(late)template())div()",
	} {
		var tree Tree
		tree.Parse([]byte(src))
		if got := shape(&tree, 0); got != want {
			t.Errorf("%s\n got %s\nwant %s", src, got, want)
		}
	}
}

func TestAttributes(t *testing.T) {
	for src, want := range map[string]string{
		`<a HREF = 'x y'>`:                        "x y",
		`<a/href=x/>`:                             "x/",
		`<a href="1" href="2">`:                   "1",
		`<a data-href="1" title=">"href="2">`:     "2",
		`<a href="?a&amp;b&copy=1&region&lt">`:    "?a&b&copy=1&region<",
		`<a href="?a&notit;&#38;&semi;&eacute;">`: "?a&notit;&;é",
	} {
		var tree Tree
		tree.Parse([]byte(src))
		if got := tree.Attr(1, AttrHref); got != want {
			t.Errorf("%s: got %q, want %q", src, got, want)
		}
	}
}

func TestNestingIsBounded(t *testing.T) {
	var tree Tree
	tree.Parse([]byte(strings.Repeat("<div>", 5000) + "deep" + strings.Repeat("</div>", 5000) + "after"))
	depth, last := 0, tree.End(0)-1
	for n := last - 1; n != 0; n = tree.Parent(n) {
		depth++
	}
	if !tree.TooDeep || depth > MaxDepth+1 || tree.InnerText(0) != "deepafter" || tree.Parent(last) != 0 {
		t.Errorf("TooDeep %v, depth %d, text %q, last node's parent %d", tree.TooDeep, depth, tree.InnerText(0), tree.Parent(last))
	}
}

// textOfBoth returns a page's text by Tree and by html.Parse, without white space.
// Both leave out scripts, styles and noscript, which html.Parse does not look into.
func textOfBoth(src string) (ours, theirs string, err error) {
	root, err := html.Parse(strings.NewReader(src))
	if err != nil {
		return "", "", err
	}
	var a, b strings.Builder
	var tree Tree
	tree.Parse([]byte(src))
	for n := ID(1); n < tree.End(0); n++ {
		if parent := tree.Parent(n); parent >= n || tree.End(n) <= n || tree.End(n) > tree.End(parent) {
			return fmt.Sprintf("node %d lies outside its parent", n), "", nil
		}
		if tag := tree.Tag(n); tag == Noscript || tag == Script || tag == Style {
			n = tree.End(n) - 1
		} else if tree.Tag(n) == Text {
			a.WriteString(tree.Text(n))
		}
	}
	for n := range root.Descendants() {
		unseen := false
		for up := range n.Ancestors() {
			unseen = unseen || up.Data == "noscript" || up.Data == "script" || up.Data == "style"
		}
		if n.Type == html.TextNode && !unseen {
			b.WriteString(n.Data)
		}
	}
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	return squeeze(a.String()), squeeze(b.String()), nil
}

func TestTagSoupHasTheTextOfHTMLParse(t *testing.T) {
	// No th, which html.Parse ignores in a caption, against the standard.
	names := strings.Fields("a b i span p div ul li dl dt dd h1 h2 pre table caption colgroup col tbody thead tr td " +
		"form button select option input br hr img script style textarea noscript object x-y html head body")
	rapid.Check(t, func(t *rapid.T) {
		var src strings.Builder
		for i := range rapid.IntRange(1, 40).Draw(t, "length") {
			form := rapid.SampledFrom([]string{"<%s>", "<%s>", "</%s>", "<%s/>"}).Draw(t, "form")
			fmt.Fprintf(&src, form, rapid.SampledFrom(names).Draw(t, "name"))
			if rapid.Bool().Draw(t, "text") {
				fmt.Fprintf(&src, "w%d ", i)
			}
		}
		if ours, theirs, err := textOfBoth(src.String()); err != nil || ours != theirs {
			t.Fatalf("%s\n  ours %s\ntheirs %s (%v)", src.String(), ours, theirs, err)
		}
	})
}

// departures matches the input on which Tree means to differ from html.Parse: it drops
// NUL first, reads XHTML and streamed content, and keeps text beside a frameset.
var departures = regexp.MustCompile(`(?i)\x00|^<\?xml|<!--/\$-->|<frameset`)

func FuzzText(f *testing.F) {
	for _, seed := range []string{
		"<table>a<tr><td>b<b>c</table>d", "<p><b>1<div>2</b>3", "<svg><title>a</title><![CDATA[b]]></svg>",
		"<script><!--<script></script>--></script>&notit;&#x80;", "<a href='x' b=c d>e</a><!-- f --><textarea>&lt;</textarea>",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, src string) {
		ours, theirs, err := textOfBoth(src)
		if err == nil && ours != theirs && utf8.ValidString(src) && !departures.MatchString(src) {
			t.Errorf("%q\n  ours %q\ntheirs %q", src, ours, theirs)
		}
	})
}
