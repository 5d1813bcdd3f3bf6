package dom

import (
	"strings"

	"golang.org/x/net/html"
)

// Mirror returns the tree as x/net/html nodes, indexed by ID, for libraries that match CSS selectors.
// It adds the html, body and tbody elements that a browser implies, since selectors name them.
func (t *Tree) Mirror() []html.Node {
	nodes := make([]html.Node, len(t.Nodes))
	nodes[0].Type = html.DocumentNode
	hasBody := t.Find(0, Body) != 0
	for n := ID(1); int(n) < len(nodes); n++ {
		node, tag := &nodes[n], t.Tag(n)
		switch tag {
		case Text:
			node.Type, node.Data = html.TextNode, t.Text(n)
		case Boundary:
			node.Type = html.CommentNode
		default:
			node.Type, node.Data, node.Attr = html.ElementNode, t.Name(n), t.allAttributes(n)
		}
		parent, outer := &nodes[t.Parent(n)], t.Tag(t.Parent(n))
		if outer == Root && tag != HTML {
			parent = implied(parent, HTML)
		}
		switch {
		case !hasBody && (outer == Root || outer == HTML) && tag != HTML:
			parent = implied(parent, Body)
		case outer == Table && tag == Tr:
			parent = implied(parent, Tbody)
		}
		parent.AppendChild(node)
	}
	return nodes
}

// implied returns parent's last child if it has this tag, and otherwise adds one that does.
func implied(parent *html.Node, tag Tag) *html.Node {
	if last := parent.LastChild; last == nil || last.Type != html.ElementNode || last.Data != tag.String() {
		parent.AppendChild(&html.Node{Type: html.ElementNode, Data: tag.String()})
	}
	return parent.LastChild
}

// allAttributes reads an element's start tag again, for the attributes that have no Key too.
func (t *Tree) allAttributes(n ID) []html.Attribute {
	s, i := t.src, int(t.Nodes[n].lo)
	if i == 0 { // an implied element
		return nil
	}
	var all []html.Attribute
	for _, i = scanTagName(s, i); i < len(s) && s[i] != '>'; {
		if spaces[s[i]] || s[i] == '/' {
			i++
			continue
		}
		a, nameEnd, end := scanAttribute(s, i)
		all = append(all, html.Attribute{Key: strings.ToLower(s[i:nameEnd]), Val: t.Value(a)})
		i = end
	}
	return all
}
