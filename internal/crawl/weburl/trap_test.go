package weburl

import (
	"strings"
	"testing"
	"time"
)

var today = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

func link(t *testing.T, pair string) (from, to URL) {
	a, b, _ := strings.Cut(pair, " ")
	return must(t, "https://a.test"+a), must(t, "https://a.test"+b)
}

func TestGrowingURLsEnd(t *testing.T) {
	for name, next := range map[string]func(URL) string{
		"segment":   func(URL) string { return "more/" },
		"run":       func(URL) string { return "a/b/page" },
		"number":    func(URL) string { return "1/" },
		"slashes":   func(u URL) string { return u.String() + "/" },
		"suffix":    func(u URL) string { return u.Path() + "-x" },
		"parameter": func(u URL) string { return "?" + u.Query() + "&a=1" },
		"values":    func(u URL) string { return "?" + u.Query() + "&p=" + strings.Repeat("1", len(u.Query())%7) },
		"nested":    func(u URL) string { return "/login?next=" + u.Target() },
		"escaped": func(u URL) string {
			return "/login?next=" + strings.NewReplacer("%", "%25", "?", "%3F", "=", "%3D").Replace(u.Target())
		},
	} {
		from := must(t, "https://a.test/start/")
		for hops := 0; ; hops++ {
			to, err := from.Resolve(next(from))
			if err != nil || hops > 13 {
				t.Errorf("%s: reached %s, %v", name, from, err)
				break
			}
			if Trap(from, to, today) != "" {
				break
			}
			from = to
		}
	}
}

func TestTrap(t *testing.T) {
	for pair, want := range map[string]bool{
		"/cal?y=2037 /cal?y=2038":                      true,
		"/cal?y=1900 /cal?y=1899":                      true,
		"/e?month=12&year=2050 /e?month=1&year=2051":   true,
		"/whats-on/2037/12/ /whats-on/2038/01/":        true,
		"/calendar/2050 /calendar/2051":                true,
		"/day?date=2037-12-31 /day?date=2038-01-01":    true,
		"/ /" + strings.Repeat("1/", 40):               true,
		"/cal?y=2030 /cal?y=2031":                      false,
		"/ /calendar/2050":                             false,
		"/product/2049 /product/2050":                  false,
		"/product/2037 /product/2038":                  false,
		"/events/2050 /events/2051":                    false,
		"/issue/4511/01 /issue/4512/01":                false,
		"/news/1851/09/18 /news/1851/09/19":            false,
		"/census?year=1850 /census?year=1860":          false,
		"/map?x=1&y=2050 /map?x=1&y=2051":              false,
		"/list?page=2037 /list?page=2038":              false,
		"/page/1111 /page/11111":                       false,
		"/a/a /a/a/b":                                  false,
		"/ /tiles/0/0/0/0/0":                           false,
		"/ /java.base/java/lang/class-use/String.html": false,
		"/ /rust/rust/tree/master/src/rust/src/lib.rs": false,
		"/s?tag=a&tag=b /s?tag=a&tag=b&tag=c":          false,
		"/s?f=&f=&f=&page=9 /s?f=&f=&f=&page=10":       false,
		"/s?q=a /s?q=why%3F%3F%3F":                     false,
		"/s?q=a /login?next=%2Fs%3Fq%3Da":              false,
	} {
		from, to := link(t, pair)
		if detail := Trap(from, to, today); (detail != "") != want {
			t.Errorf("Trap(%s) = %q", pair, detail)
		}
	}
}

func TestVariant(t *testing.T) {
	for pair, want := range map[string]bool{
		"/list /list?sort=up": true, "/cal?y=2030 /cal?y=2029": true, "/on/2027/01/ /on/2027/02/": true, "/x/a/b/ /x/a/b/a/": true,
		"/list?p=2 /list": false, "/docs/1 /docs/2": false, "/product/2026 /product/2027": false, "/ /cal?y=2030": false,
		"/2026/01/one /2026/02/two": false, "/docs/ /docs/api/": false,
	} {
		if got := Variant(link(t, pair)); got != want {
			t.Errorf("Variant(%s) = %v", pair, got)
		}
	}
}

func BenchmarkTrapAndVariant(b *testing.B) {
	from, to := must(b, "https://a.test/api/java.base/java/util/List.html"), must(b, "https://a.test/api/java.base/java/lang/class-use/String.html")
	b.ReportAllocs()
	for b.Loop() {
		Trap(from, to, today)
		Variant(from, to)
	}
}
