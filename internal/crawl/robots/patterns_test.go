package robots

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

var (
	somePattern = rapid.StringMatching(`/?([/ab*]|\*|%61|%2f|é|\$){0,7}\$?`)
	someTarget  = rapid.StringMatching(`/([/ab]|a|%62|%2F|é|\$){0,12}`)
)

func TestFirstAgreesWithMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		list := NewPatterns(rapid.SliceOfN(somePattern, 0, 30).Draw(t, "patterns")).list
		targets := rapid.SliceOfN(someTarget, 20, 20).Draw(t, "targets")
		// Each tail of the list, so that an early match hides no later pattern.
		for ; len(list) > 0; list = list[1:] {
			for _, patterns := range []Patterns{indexPatterns(list, 0), indexPatterns(list, fewLiterals)} {
				for _, target := range targets {
					want := slices.IndexFunc(list, func(p Pattern) bool { return p.Match(target) })
					if got, ok := patterns.First(target); ok != (want >= 0) || ok && got != want {
						t.Fatalf("%+v on %q = %d, %v; want %d", list, target, got, ok, want)
					}
				}
			}
		}
	})
}

func TestIndexedRulesTakeTheLongestMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		body := "User-agent: *\n" + strings.Repeat("Disallow: /*z\n", fewLiterals)
		var all []rule
		for _, value := range rapid.SliceOfN(somePattern.Filter(func(s string) bool { return s != "" }), 1, 30).Draw(t, "patterns") {
			r := newRule(rapid.Bool().Draw(t, "allow"), value)
			all, body = append(all, r), body+r.line+"\n"
		}
		rules := Parse([]byte(body), "drover")
		for _, target := range rapid.SliceOfN(someTarget, 20, 20).Draw(t, "targets") {
			want := rule{verdict: verdict{allow: true}}
			for _, r := range all {
				if r.rank > want.rank && r.pattern.Match(target) {
					want = r
				}
			}
			if allowed, line := rules.Check(target); allowed != want.allow {
				t.Fatalf("%q: allowed = %v by %q, want %q", target, allowed, line, want.line)
			}
		}
	})
}

// hugeFiles give the nth rule of a file of the largest size.
var hugeFiles = map[string]func(n int) string{
	"plain":         func(n int) string { return fmt.Sprintf("/private/%d/", n) },
	"wildcard":      func(n int) string { return fmt.Sprintf("/*aaa%db", n) },
	"suffix":        func(n int) string { return fmt.Sprintf("/*%da$", n) },
	"rare last":     func(n int) string { return fmt.Sprintf("/*a*a*%d", n) },
	"rare prefix":   func(n int) string { return fmt.Sprintf("/%d*a", n) },
	"repeats":       func(int) string { return "/*a*/" },
	"nested":        func(n int) string { return "/*" + strings.Repeat("a", n) + "b" },
	"nested prefix": func(n int) string { return fmt.Sprintf("/%s*a%d", strings.Repeat("a", n%200), n) },
	"two characters": func(n int) string {
		return "/*" + strings.NewReplacer("0", "a", "1", "/").Replace(fmt.Sprintf("%020b", n)) + "/"
	},
	"not ASCII": func(n int) string { return fmt.Sprintf("/*%d%s", n, strings.Repeat("é", 500)) },
}

var longTarget = "/" + strings.Repeat("a", 4000)

func hugeFile(rule func(int) string) []byte {
	body := []byte("User-agent: *\n")
	for n := 0; len(body) < MaxBytes; n++ {
		body = fmt.Appendf(body, "Disallow: %s\n", rule(n))
	}
	return body
}

func liveHeap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestHugeFilesTryFewRulesAndKnowTheirSize(t *testing.T) {
	for name, rule := range hugeFiles {
		body := hugeFile(rule)
		before := liveHeap()
		rules := Parse(body, "drover")
		if size, heap := rules.Size(), liveHeap()-before; size < heap*2/3 || size > heap*3/2 {
			t.Errorf("%s: Size is %d for %d bytes of heap", name, size, heap)
		}
		runtime.KeepAlive(body)
		tried := 0
		for _, length := range rules.patterns.prefixLengths {
			tried += len(rules.patterns.byPrefix[longTarget[:length]])
		}
		if x := rules.patterns.wildcards; x != nil {
			for literal := range x.literals.find(startMark + longTarget + endMark) {
				tried += len(x.byRarest[literal])
			}
		}
		if allowed, _ := rules.Check(longTarget); !allowed || tried > 10 {
			t.Errorf("%s: allowed = %v after %d rules", name, allowed, tried)
		}
	}
}

func TestOrdinaryFileIsCheckedWithoutAllocating(t *testing.T) {
	rules := Parse([]byte("User-agent: *\nDisallow: /admin\nDisallow: /*.pdf$\nAllow: /*?page="), "drover")
	if n := testing.AllocsPerRun(10, func() { rules.Check("/docs/a.pdf") }); n > 0 || rules.Size() > 1024 {
		t.Errorf("%v allocations, %d bytes", n, rules.Size())
	}
}

func BenchmarkCheckHugeFile(b *testing.B) {
	for name, rule := range hugeFiles {
		rules := Parse(hugeFile(rule), "drover")
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				rules.Check(longTarget)
			}
			b.ReportMetric(float64(rules.Size())/1e6, "MB")
		})
	}
}

// BenchmarkCheckWorstFile has rules that differ only in the order of literals that the
// target has. No index tells those apart, so each is tried.
func BenchmarkCheckWorstFile(b *testing.B) {
	stars := strings.NewReplacer("0", "*a", "1", "*b")
	rules := Parse(hugeFile(func(n int) string { return "/" + stars.Replace(fmt.Sprintf("%016b", n)) + "*ac*d*ac*d" }), "drover")
	target := "/acd" + strings.Repeat("ab", 2000) + "acd"
	for b.Loop() {
		rules.Check(target)
	}
}
