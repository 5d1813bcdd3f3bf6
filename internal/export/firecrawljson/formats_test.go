package firecrawljson

import (
	"reflect"
	"testing"

	"github.com/drover/drover/api"
)

func TestEveryFormatHasAPlaceInADocument(t *testing.T) {
	empty := NewDocument(api.Page{}, nil, nil)
	for _, format := range api.Formats() {
		if d := NewDocument(api.Page{}, nil, []Content{{Format: format, Data: []byte("{}")}}); reflect.DeepEqual(d, empty) {
			t.Errorf("the format %s is lost; give it a field, and a case in Document.set", format)
		}
	}
}
