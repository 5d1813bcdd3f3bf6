package weburl

import (
	"regexp"
	"slices"
	"strings"
)

// trackingNames identify a click or a visitor and never select content.
// docs/sites.md lists them.
var trackingNames = []string{
	"gclid", "gclsrc", "dclid", "gbraid", "wbraid", "srsltid", "_ga", "_gl",
	"fbclid", "igshid", "msclkid", "twclid", "ttclid", "yclid",
	"mc_cid", "mc_eid", "mkt_tok", "_hsenc", "_hsmi",
	"jsessionid", "phpsessid", "cfid", "cftoken", "oscsid", "zenid",
}

var (
	trackingPrefixes = []string{"utm_", "aspsessionid"}
	// ambiguousNames also name stories and conference sessions, so they go only
	// when the value is a random token.
	ambiguousNames = []string{"sid", "sessid", "sessionid", "session_id"}
	randomToken    = regexp.MustCompile(`^[0-9a-fA-F]{32}$`)
	pathSession    = regexp.MustCompile(`(?i);(?:jsessionid|phpsessid)=[^/;]*`)
)

func isTracking(parameter string) bool {
	name, value, _ := strings.Cut(parameter, "=")
	is := func(known string) bool { return len(known) == len(name) && strings.EqualFold(known, name) }
	startsWith := func(prefix string) bool {
		return len(name) >= len(prefix) && strings.EqualFold(name[:len(prefix)], prefix)
	}
	return slices.ContainsFunc(trackingNames, is) || slices.ContainsFunc(trackingPrefixes, startsWith) ||
		slices.ContainsFunc(ambiguousNames, is) && randomToken.MatchString(value)
}

func hasTracking(query string) bool {
	for parameter := range strings.SplitSeq(query, "&") {
		if isTracking(parameter) {
			return true
		}
	}
	return false
}

// dropTracking filters a query given with its "?", which goes if nothing is left.
func dropTracking(query string) string {
	if !hasTracking(query[1:]) {
		return query
	}
	kept := strings.Join(slices.DeleteFunc(strings.Split(query[1:], "&"), isTracking), "&")
	if kept == "" {
		return ""
	}
	return "?" + kept
}

func dropPathSession(path string) string {
	if !strings.Contains(path, ";") {
		return path
	}
	return pathSession.ReplaceAllString(path, "")
}
