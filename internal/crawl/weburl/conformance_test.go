//go:build conformance

package weburl

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWebPlatformTests(t *testing.T) {
	data, err := os.ReadFile(filepath.Join(os.Getenv("DROVER_TEST_DATA"), "url", "wpt-urltestdata.json"))
	if err != nil {
		t.Fatalf("set DROVER_TEST_DATA to the test data folder: %v", err)
	}
	var entries []json.RawMessage
	if err := json.Unmarshal(data, &entries); err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, entry := range entries {
		var c struct {
			Input, Base, Href, Protocol, Host string
			Failure                           bool
		}
		if json.Unmarshal(entry, &c) != nil {
			continue // A comment.
		}
		base, err := Parse(c.Base)
		if c.Base != "" && err != nil && !isWebScheme(schemeOf(c.Input)) {
			continue // Only web pages are ever a base.
		}
		want := ""
		if !c.Failure && isWebScheme(strings.TrimSuffix(c.Protocol, ":")) {
			href, _, _ := strings.Cut(c.Href, "#")
			want = c.Protocol + "//" + c.Host + "/" + strings.SplitN(href, "/", 4)[3]
		}
		if got, err := base.Resolve(c.Input); got.String() != want {
			t.Errorf("%q from %q = %q, %v; want %q", c.Input, c.Base, got, err, want)
		}
		checked++
	}
	if checked == 0 {
		t.Fatal("no cases")
	}
	t.Logf("%d cases", checked)
}
