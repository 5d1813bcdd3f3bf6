package robots

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestCheck(t *testing.T) {
	const all = "User-agent: *\n"
	for _, c := range []struct{ name, body, target, rule string }{
		{"empty", "", "/", ""},
		{"error page", "<html><p>Disallow: /</p>", "/", ""},
		{"mark and stray bytes", "\ufeffUser-agent: *\r# caf\xe9\rDisallow: /p # why", "/p/q", "Disallow: /p"},
		{"UTF-16", "\xff\xfe" + strings.Join(strings.Split(all+"Disallow: /\n", ""), "\x00") + "\x00", "/", "Disallow: /"},
		{"longest wins", all + "Allow: /a\nDisallow: /*.pdf$", "/a.pdf", "Disallow: /*.pdf$"},
		{"allow wins a tie", all + "Disallow: /a\nAllow: /*", "/a", "Allow: /*"},
		{"own group only", all + "Disallow: /\nUser-agent: Drover/2\nDisallow:", "/", ""},
		{"groups merge", "User-agent: drover\nAllow: /x\n" + all + "Allow: /a\nUser-agent: DROVER\nDisallow: /a", "/a", "Disallow: /a"},
		{"longer token", "User-agent: drover-images\nDisallow: /", "/", ""},
		{"sitemap ends no group", "User-agent: drover\nSitemap: /s\nUser-agent: b\nDisallow: /", "/", "Disallow: /"},
		{"escapes", all + "Disallow: /%7eme/é", "/~me/%c3%a9", "Disallow: /%7eme/é"},
		{"escaped slash", all + "Disallow: /a/b", "/a%2Fb", ""},
		{"literal star", all + "Disallow: /a%2A$", "/a*", "Disallow: /a%2A$"},
		{"legacy byte", all + "Disallow: /caf\xe9", "/caf%E9", "Disallow: /caf\ufffd"},
		{"robots.txt itself", all + "Disallow: /", "/robots.txt", ""},
		{"rule cut by the limit", all + strings.Repeat("\n", MaxBytes-len(all+"Disallow: /")) + "Disallow: /private", "/open", ""},
		{"many stars", all + "Disallow: /" + strings.Repeat("*a", 500) + "b", "/" + strings.Repeat("a", 4000), ""},
	} {
		allowed, rule := Parse([]byte(c.body), "drover").Check(c.target)
		if rule != c.rule || allowed == strings.HasPrefix(rule, "Disallow") {
			t.Errorf("%s: allowed = %v by %q; want %q", c.name, allowed, rule, c.rule)
		}
	}
	if allowed, _ := new(Rules).Check("/"); !allowed {
		t.Error("the zero Rules disallow")
	}
}

func TestOtherRecords(t *testing.T) {
	rules := Parse([]byte("Sitemap: https://a.test/s\nUser-agent: *\nCrawl-delay: 1.5\nContent-Signal: ai-train=no\n"+
		"User-agent: slow\nCrawl-delay: 99\nsitemap:https://a.test/s\nSitemap: /t"), "drover")
	if rules.CrawlDelay != 1500*time.Millisecond || rules.ContentSignal != "ai-train=no" || !slices.Equal(rules.Sitemaps, []string{"https://a.test/s", "/t"}) {
		t.Errorf("got %+v", rules)
	}
	for value, want := range map[string]time.Duration{"1e30": time.Hour, "NaN": 0, "-1": 0, "soon": 0} {
		if got := parseDelay(value); got != want {
			t.Errorf("Crawl-delay %s = %v", value, got)
		}
	}
}

func TestTag(t *testing.T) {
	for header, want := range map[string][2]bool{
		"NoIndex, nofollow": {true, true}, "none": {true, true}, "otherbot: noindex, nofollow": {},
		"otherbot: noindex\nnofollow": {false, true}, "otherbot: nofollow, Drover: noindex": {true, false},
		"max-image-preview: none, nofollow": {false, true}, "unavailable_after: Fri, 25 Jun 2030 15:00:00 GMT, noindex": {true, false},
	} {
		if noindex, nofollow := Tag(strings.Split(header, "\n"), "drover"); [2]bool{noindex, nofollow} != want {
			t.Errorf("Tag(%q) = %v, %v", header, noindex, nofollow)
		}
	}
}

func TestPatternAgreesWithRegexp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`[/ab*]{0,6}\$?`).Draw(t, "pattern")
		oracle := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*"))
		for _, target := range rapid.SliceOfN(rapid.StringMatching(`/[/ab]{0,6}`), 20, 20).Draw(t, "targets") {
			if got := NewPattern(pattern).Match(target); got != oracle.MatchString(target) {
				t.Fatalf("%q on %q = %v", pattern, target, got)
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add([]byte("User-agent: *\nDisallow: /a*%2f$\nAllow: /é\nCrawl-delay: 2"), "/a%2F")
	f.Fuzz(func(t *testing.T, body []byte, target string) {
		rules := Parse(body, "drover")
		allowed, rule := rules.Check(target)
		if allowed == strings.HasPrefix(rule, "Disallow") || !utf8.ValidString(rule) || strings.Contains(rule, "\x00") ||
			rules.CrawlDelay < 0 || rules.CrawlDelay > time.Hour {
			t.Fatalf("allowed = %v by %q, delay %v", allowed, rule, rules.CrawlDelay)
		}
	})
}
