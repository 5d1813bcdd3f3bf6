package extract

import (
	"fmt"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/drover/drover/internal/extract/dom"
	"github.com/drover/drover/internal/extract/view"
)

// selectors are the caller's own choice of content.
type selectors struct {
	target, include, exclude cascadia.SelectorGroup
}

func compileSelectors(o Options) (s selectors, err error) {
	if o.Target != "" {
		if s.target, err = compileGroup(o.Target); err != nil {
			return s, err
		}
	}
	if s.include, err = compileGroup(o.Include...); err != nil {
		return s, err
	}
	s.exclude, err = compileGroup(o.Exclude...)
	return s, err
}

func compileGroup(sources ...string) (all cascadia.SelectorGroup, err error) {
	const longest = 2000
	for _, source := range sources {
		if len(source) > longest {
			return nil, fmt.Errorf("the CSS selector %.40q... is longer than %d bytes", source, longest)
		}
		group, err := cascadia.ParseGroup(strings.TrimSpace(source))
		if err != nil {
			return nil, fmt.Errorf("%q is not a valid CSS selector: %w", source, err)
		}
		all = append(all, group...)
	}
	return all, nil
}

// apply skips what is excluded, and returns the elements that are asked for, if any are.
// unmatched names the option whose selectors matched nothing.
func (s *selectors) apply(page *view.Page) (roots []dom.ID, unmatched string) {
	if s.target == nil && s.include == nil && s.exclude == nil {
		return nil, ""
	}
	nodes := page.Mirror()
	excluded := outermost(page, nodes, []dom.ID{0}, s.exclude)
	for _, n := range excluded {
		for c := n; c < page.End(n); c++ {
			page.Facts[c].Skip = true
		}
	}
	if s.target != nil {
		if roots = outermost(page, nodes, []dom.ID{0}, s.target); roots == nil {
			unmatched = "targetSelector"
		}
	}
	if s.include != nil {
		within := roots
		if within == nil {
			within = []dom.ID{0}
		}
		if included := outermost(page, nodes, within, s.include); included != nil {
			roots = included
		} else if unmatched == "" {
			unmatched = "includeTags"
		}
	}
	for _, root := range roots {
		for len(excluded) > 0 && page.End(excluded[0]) <= root {
			excluded = excluded[1:]
		}
		if len(excluded) == 0 || !page.Contains(excluded[0], root) {
			page.Reveal(root)
		}
	}
	return roots, unmatched
}

// outermost returns the matches within the given elements that are not inside another match.
func outermost(page *view.Page, nodes []html.Node, within []dom.ID, group cascadia.SelectorGroup) (matches []dom.ID) {
	if group == nil {
		return nil
	}
	for _, root := range within {
		for n := root; n < page.End(root); n++ {
			if matchesNode(group, &nodes[n]) {
				matches = append(matches, n)
				n = page.End(n) - 1
			}
		}
	}
	return matches
}

// matchesNode also tries a body that the page leaves implied, for which the document stands.
func matchesNode(group cascadia.SelectorGroup, n *html.Node) bool {
	if n.Type != html.DocumentNode {
		return n.Type == html.ElementNode && group.Match(n)
	}
	root := n.LastChild
	return root != nil && root.LastChild != nil && root.LastChild.Data == "body" && root.LastChild.Attr == nil &&
		root.FirstChild == root.LastChild && group.Match(root.LastChild)
}
