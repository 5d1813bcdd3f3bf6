package api

import (
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
)

func TestOnlyANewCrawlHasDefaults(t *testing.T) {
	if got := Start.Input().Properties["maxPages"].Description; got != "Total pages, stored or failed. Default 100." {
		t.Errorf("a start's maxPages: %s", got)
	}
	for _, schema := range []*jsonschema.Schema{Resume.Input(), Refresh.Input()} {
		if got := schema.Properties["maxBytes"].Description; got != "Inherited." {
			t.Errorf("maxBytes: %s", got)
		}
		for name, property := range schema.Properties {
			if strings.Contains(strings.ToLower(property.Description), "default") {
				t.Errorf("%s claims a default: %s", name, property.Description)
			}
		}
	}
}

func TestAnOutputSchemaIsOneLevelDeep(t *testing.T) {
	schema := GetStatus.Output()
	if counts := schema.Properties["counts"]; counts.Type != "object" || counts.Properties != nil {
		t.Errorf("counts: %+v", counts)
	}
	// Results hold unlisted fields, which a client that validates must accept.
	if schema.Properties["hintCode"] != nil || schema.AdditionalProperties != nil {
		t.Errorf("got %+v", schema)
	}
}
