package css

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
	"pgregory.net/rapid"

	"github.com/drover/drover/internal/convert/extract/dom"
)

// mirror returns the tree as cascadia reads it, indexed by ID.
func mirror(t *dom.Tree) []html.Node {
	implied := func(parent *html.Node, name string) *html.Node {
		if last := parent.LastChild; last == nil || last.Type != html.ElementNode || last.Data != name {
			parent.AppendChild(&html.Node{Type: html.ElementNode, Data: name})
		}
		return parent.LastChild
	}
	nodes := make([]html.Node, len(t.Nodes))
	nodes[0].Type = html.DocumentNode
	hasBody := t.Find(0, dom.Body) != 0
	for n := dom.ID(1); int(n) < len(nodes); n++ {
		node, tag := &nodes[n], t.Tag(n)
		switch tag {
		case dom.Text:
			node.Type, node.Data = html.TextNode, t.Text(n)
		case dom.Boundary:
			node.Type = html.CommentNode
		default:
			node.Type, node.Data = html.ElementNode, t.Name(n)
			for name, a := range t.AllAttributes(n) {
				node.Attr = append(node.Attr, html.Attribute{Key: strings.ToLower(name), Val: t.Value(a)})
			}
		}
		parent, outer := &nodes[t.Parent(n)], t.Tag(t.Parent(n))
		if outer == dom.Root && tag != dom.HTML {
			parent = implied(parent, "html")
		}
		switch {
		case !hasBody && (outer == dom.Root || outer == dom.HTML) && tag != dom.HTML:
			parent = implied(parent, "body")
		case outer == dom.Table && tag == dom.Tr:
			parent = implied(parent, "tbody")
		}
		parent.AppendChild(node)
	}
	return nodes
}

func cascadiaMatches(group cascadia.SelectorGroup, n *html.Node) bool {
	if n.Type != html.DocumentNode {
		return n.Type == html.ElementNode && group.Match(n)
	}
	root := n.LastChild
	return root != nil && root.LastChild != nil && root.LastChild.Data == "body" && root.LastChild.Attr == nil &&
		root.FirstChild == root.LastChild && group.Match(root.LastChild)
}

func compare(t interface{ Fatalf(string, ...any) }, source, page string) {
	group, err := Parse(source)
	if errors.Is(err, errPatternsTooLarge) {
		return
	}
	want, wantErr := cascadia.ParseGroup(strings.TrimSpace(source))
	if (err == nil) != (wantErr == nil) {
		t.Fatalf("%q: error %v, want %v", source, err, wantErr)
	}
	if err != nil {
		return
	}
	var tree dom.Tree
	tree.Parse([]byte(page))
	got, nodes := NewMatcher(&tree).Match(group), mirror(&tree)
	for n := range nodes {
		if got.Has(n) != cascadiaMatches(want, &nodes[n]) {
			t.Fatalf("%q in %q: node %d (%s) matches: %v", source, page, n, nodes[n].Data, got.Has(n))
		}
	}
}

var (
	pieces = append(strings.Split(`<div>|<div>|</div>|<div class="a b">|<p>|</p>|<p id=a lang=en-GB>|<b CLASS=b class=a>|</b>|<x-y k="A-b">|</x-y>|<X-z k>|`+
		`<table>|<tr>|</tr>|<td k="a  b">|<tbody>|</tbody>|</table>|<html lang=en>|<body>|<body id=b>|<input k=&#97;>|<br>|<!--/$-->|`+
		`<noscript>|</noscript>|<svg>|a|Ab|b|É| `, "|"), `<p class="`+strings.Repeat("c ", 600)+`a">`, "<i"+strings.Repeat(" alt", 300)+" id=a>")
	types   = strings.Split(`||||*|*|div|DIV|p|b|x-y|x-z|tr|tbody|body|html|\64 iv`, "|")
	simples = strings.Split(`.a;.b;#a;#\62;[k];[ K = a ];[k="a-B" i];[k!=a];[k~=b];[k~=""];[k|=A];[k|=a i];[k^=a i];[k$='b'];[k*=" "];[k*=""];[k#=(?i)^a.b];`+
		`:first-child;:last-child;:only-child;:first-of-type;:last-of-type;:only-of-type;:nth-child(2);:nth-child(odd);:nth-last-child(-n + 2);`+
		`:nth-of-type(2N-1);:nth-last-of-type( even );:nth-child(+n);:nth-child(0n+0);:empty;:root;:input;:lang(en);:lang(EN-gb);:hover;:link;:checked;`+
		`:contains(a);:contains("AB");:contains("");:contains(é);:contains("aa");:containsOwn(ab);:containsOwn("b");`+
		`:matches(^a);:matches(b$);:matches(^$);:matches([ab]{2});:matchesOwn(^A?b+$);:matchesOwn(^$)`, ";")
	relations = []string{" ", " ", ">", " > ", "+", " ~ ", "/**/", ", "}
)

func drawSelector(t *rapid.T, depth int) string {
	var s strings.Builder
	for i := range rapid.IntRange(1, 3).Draw(t, "compounds") {
		if i > 0 {
			s.WriteString(rapid.SampledFrom(relations).Draw(t, "relation"))
		}
		name := rapid.SampledFrom(types).Draw(t, "type")
		s.WriteString(name)
		for tests := rapid.IntRange(0, 1).Draw(t, "tests"); tests > 0 || name == ""; tests, name = tests-1, "*" {
			if depth > 0 && rapid.IntRange(0, 2).Draw(t, "nests") == 0 {
				fmt.Fprintf(&s, ":%s(%s)", rapid.SampledFrom([]string{"not", "has", "hasChild"}).Draw(t, "function"), drawSelector(t, depth-1))
			} else {
				s.WriteString(rapid.SampledFrom(simples).Draw(t, "test"))
			}
		}
	}
	return s.String()
}

func TestMatchesWhatCascadiaMatches(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		page := strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 8, 50).Draw(t, "page"), "")
		for _, simple := range simples {
			compare(t, simple, page)
		}
		for range 20 {
			compare(t, drawSelector(t, 2), page)
		}
	})
}

func FuzzSelector(f *testing.F) {
	page := `<div class="a b" lang=en>a<p id=a k=A-b>Ab</p><p></p><table><tr><td k="a b">b</table></div>`
	for _, simple := range simples {
		f.Add("div /* , */ >*|*"+simple+", :not( p ~ :has("+simple+") )", page)
	}
	f.Fuzz(func(t *testing.T, source, page string) {
		// These lengths keep cascadia, which is exponential, quick.
		if utf8.ValidString(page) && len(source) <= 80 && len(page) <= 120 {
			compare(t, source, page)
		}
	})
}

func TestPatternsAreBounded(t *testing.T) {
	large := ":matches((?:" + strings.Repeat("a", 30) + "){1000})"
	if _, err := Parse(large); err != nil {
		t.Error(err)
	}
	for _, sources := range [][]string{{large, large}, {`[a#=^\pL{1000}]`}} {
		if _, err := Parse(sources...); !errors.Is(err, errPatternsTooLarge) {
			t.Errorf("%q: %v", sources, err)
		}
	}
}

func TestWorkIsLinear(t *testing.T) {
	shapes := map[string][2]string{
		"descendants": {"nav" + strings.Repeat(" div", 20), "<div>a"},
		"all present": {"div" + strings.Repeat(" div", 20), "<div>a"},
		"siblings":    {"p" + strings.Repeat(" ~ p", 20), "<p>a"},
		"has":         {strings.Repeat("div:has(", 20) + "nav" + strings.Repeat(")", 20), "<div>a"},
		"not":         {strings.Repeat(":not(div ", 20) + "nav" + strings.Repeat(")", 20), "<div>a"},
		"positions":   {"p:nth-child(2n):nth-last-of-type(3n+1), :only-of-type", "<p>a"},
		"contains":    {"div:contains(ab), :containsOwn(b), :contains(aa)", "<div>aaaaaaaa"},
		"language":    {":lang(en) :empty", "<div lang=en>"},
	}
	for name, shape := range shapes {
		group, err := Parse(shape[0])
		if err != nil {
			t.Fatal(err)
		}
		var tree dom.Tree
		tree.Parse([]byte(strings.Repeat(shape[1], 20_000)))
		limit := int64(2 * len(shape[0]) * len(tree.Nodes))
		if err := tree.Work.Run(context.Background(), limit, func() { NewMatcher(&tree).Match(group) }); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
