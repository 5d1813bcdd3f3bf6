package weburl

import (
	"regexp"
	"strings"
	"unicode"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// The URL Standard has changed twice since the library's release: "^" is
// escaped in a path, and an ASCII host need not be valid Punycode.
var (
	pathEscapes = whatwg.WithPathPercentEncodeSet(whatwg.PathPercentEncodeSet.Set('^'))
	standard    = whatwg.NewParser(pathEscapes)
	// anyPunycode hides "xn--" labels from validation behind an underscore.
	anyPunycode = whatwg.NewParser(pathEscapes,
		whatwg.WithPreParseHostFunc(func(_ *whatwg.Url, host string) string {
			if strings.ContainsFunc(host, func(r rune) bool { return r == '%' || r > unicode.MaxASCII }) {
				return host
			}
			return punycodeLabel.ReplaceAllString(host, "${1}_${2}")
		}),
		whatwg.WithPostParseHostFunc(func(_ *whatwg.Url, host string) string {
			return hiddenLabel.ReplaceAllString(host, "${1}${2}")
		}))
	punycodeLabel = regexp.MustCompile(`(?i)(^|\.)(_*xn--)`)
	hiddenLabel   = regexp.MustCompile(`(^|\.)_(_*xn--)`)
)

// parseStandard runs the URL Standard's parser. An empty base means none.
func parseStandard(base, href string) (*whatwg.Url, error) {
	parsed, err := standard.ParseRef(base, href)
	if err != nil {
		return anyPunycode.ParseRef(base, href)
	}
	return parsed, nil
}
