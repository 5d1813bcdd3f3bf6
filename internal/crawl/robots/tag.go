package robots

import "strings"

// Tag reads X-Robots-Tag headers, or the content of robots meta elements. A
// prefix such as "otherbot:" gives the rest of its value to that crawler alone.
func Tag(headerValues []string, token string) (noindex, nofollow bool) {
	for _, value := range headerValues {
		ours := true
		for directive := range strings.SplitSeq(strings.ToLower(value), ",") {
			if name, rest, ok := strings.Cut(directive, ":"); ok {
				name = strings.TrimSpace(name)
				if takesValue(name) {
					continue
				}
				ours = name == "*" || name == "robots" || strings.EqualFold(name, token)
				directive = rest
			}
			if !ours || strings.Contains(directive, ":") {
				continue
			}
			for word := range strings.FieldsFuncSeq(directive, func(r rune) bool { return r <= ' ' || r == ';' }) {
				noindex = noindex || word == "noindex" || word == "none"
				nofollow = nofollow || word == "nofollow" || word == "none"
			}
		}
	}
	return noindex, nofollow
}

// takesValue tells "max-snippet: 20", and the "25 Jun 2030 15:00" that follows
// the comma in a date, from a crawler's name.
func takesValue(name string) bool {
	return strings.HasPrefix(name, "max-") || name == "unavailable_after" || strings.Contains(name, " ")
}
