package weburl

import (
	"errors"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestBudgetResolvesAsResolveDoes(t *testing.T) {
	page := index("https://h.test/d/page?q")
	parts := rapid.SampledFrom([]string{"https:", "mailto:", "/", "//", `\`, "a", "é", "..", "?", "#", " ", "\t", "@", "utm_source=1"})
	rapid.Check(t, func(t *rapid.T) {
		href, budget := strings.Join(rapid.SliceOfN(parts, 0, 8).Draw(t, "href"), ""), NewBudget(0)
		want, wantErr := page.Resolve(href)
		if got, err := budget.Resolve(page, href); got != want || !errors.Is(err, wantErr) {
			t.Fatalf("%q gives %v, %v; want %v, %v", href, got, err, want, wantErr)
		}
	})
}

func TestBudgetRefusesOnlyWhatIsCostly(t *testing.T) {
	page, long := index("https://h.test/d/page"), strings.Repeat("@", 16_000)
	for _, href := range []string{"//" + long, "http:" + long, "/\t/" + long, "é" + strings.Repeat("/", 16_000)} {
		budget := NewBudget(len(href))
		if _, err := budget.Resolve(page, href); !errors.Is(err, ErrBudget) || !budget.Exceeded {
			t.Errorf("%.20q: %v", href, err)
		}
		if _, err := budget.Resolve(page, "é"); err != nil {
			t.Errorf("after %.20q: %v", href, err)
		}
	}
}
