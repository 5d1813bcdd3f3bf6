//go:build conformance

package robots

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/drover/drover/internal/crawl/weburl"
)

func TestSpecificationVerdicts(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(os.Getenv("DROVER_TEST_DATA"), "robots", "spec-cases.json"))
	if err != nil {
		t.Fatalf("set DROVER_TEST_DATA to the test data folder: %v", err)
	}
	var cases []struct {
		Name   string
		Body   []byte `json:"robotsBase64"`
		Expect []struct {
			URL     weburl.URL
			Agent   string
			Allowed bool
		}
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	verdicts := 0
	for _, c := range cases {
		for _, want := range c.Expect {
			verdicts++
			if allowed, rule := Parse(c.Body, want.Agent).Check(want.URL.Target()); allowed != want.Allowed {
				t.Errorf("%s: %s for %s: allowed = %v by %q", c.Name, want.URL, want.Agent, allowed, rule)
			}
		}
	}
	t.Logf("%d verdicts", verdicts)
}
