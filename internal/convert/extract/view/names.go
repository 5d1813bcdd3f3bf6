package view

import (
	"bytes"
	"hash/maphash"

	"github.com/drover/drover/internal/convert/extract/dom"
)

// meaning is what a class or id attribute says.
type meaning struct {
	topics Topic
	marks  mark
	hash   uint32
}

// nameReader reads class and id attributes. Sites repeat these within a page
// and across pages, so it remembers the latest by their hash.
type nameReader struct {
	seed  maphash.Seed
	lower []byte
	seen  [4096]struct {
		key uint64
		meaning
	}
}

func (r *nameReader) read(names string) meaning {
	hash := maphash.String(r.seed, names)
	slot := &r.seen[hash%uint64(len(r.seen))]
	if slot.key != hash {
		slot.key = hash
		slot.meaning = meaning{hash: fixedHash(names)}
		for start, i := 0, 0; i <= len(names); i++ {
			if i == len(names) || dom.IsSpace(names[i]) {
				r.readName(names[start:i], &slot.meaning)
				start = i + 1
			}
		}
	}
	return slot.meaning
}

// fixedHash is FNV-1a. The model sees which hashes are equal, so they must be the same in every process.
func fixedHash(s string) uint32 {
	hash := uint32(2166136261)
	for i := range len(s) {
		hash = (hash ^ uint32(s[i])) * 16777619
	}
	return hash
}

// readName adds the meaning of one name and of its words: "postShare-bar" has three.
func (r *nameReader) readName(name string, m *meaning) {
	r.lower = append(r.lower[:0], name...)
	lower := r.lower
	utility := false
	for i, c := range lower {
		if isUpper(c) {
			lower[i] = c | 0x20
		}
		utility = utility || c == ':' || c == '['
	}
	stem, _, _ := bytes.Cut(lower, []byte("_")) // CSS modules add a hash
	m.marks |= markOfClass[string(lower)]
	if len(stem) < len(lower) {
		m.marks |= markOfClass[string(stem)] & (lineMark | admonitionTitleMark)
	}
	switch {
	case bytes.HasSuffix(lower, []byte("-line")):
		m.marks |= lineMark
	case showsOnWideScreens(lower):
		m.marks |= wideScreenMark
	case bytes.Contains(lower, []byte("line-num")) || bytes.Contains(lower, []byte("linenumber")):
		m.marks |= lineNumberMark
	}
	if utility || describesState(lower) {
		return
	}
	for start, i := 0, 0; i <= len(lower); i++ {
		letter := i < len(lower) && lower[i]-'a' < 26
		if letter && (i == start || !isUpper(name[i]) || isUpper(name[i-1])) {
			continue
		}
		if i-start > 1 {
			m.topics |= topicOfWord[string(lower[start:i])]
		}
		start = i
		if !letter {
			start++
		}
	}
}

func isUpper(c byte) bool { return c-'A' < 26 }

// describesState reports whether a class says something other than what the
// element is, as "has-sidebar", "tag-social-media" and "text-center" do.
func describesState(class []byte) bool {
	first, rest, _ := bytes.Cut(class, []byte("-"))
	switch string(first) {
	case "has", "no", "with", "without", "tag", "category", "bg", "justify", "items", "admonition":
		return len(rest) > 0
	case "text":
		return string(rest) != "block" && string(rest) != "content"
	}
	return false
}

// showsOnWideScreens recognises the likes of "md:block" and "d-lg-flex", which undo "hidden".
func showsOnWideScreens(class []byte) bool {
	size, display, ok := bytes.Cut(class, []byte(":"))
	if rest, bootstrap := bytes.CutPrefix(class, []byte("d-")); bootstrap {
		size, display, ok = bytes.Cut(rest, []byte("-"))
	}
	if !ok || string(size) == "print" || string(size) == "dark" {
		return false
	}
	display, _, _ = bytes.Cut(display, []byte("-"))
	switch string(display) {
	case "block", "flex", "grid", "inline", "table", "contents":
		return true
	}
	return false
}
