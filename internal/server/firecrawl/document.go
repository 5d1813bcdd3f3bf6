package firecrawl

import (
	"context"
	"math"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/export/firecrawljson"
)

// readDocument reads every format of a page.
func readDocument(ctx context.Context, caller api.Caller, page api.Page, asked []api.Format) (firecrawljson.Document, error) {
	type source struct {
		ref string
		firecrawljson.Content
	}
	var sources []source
	for format, ref := range page.AllRefs() {
		sources = append(sources, source{ref, firecrawljson.Content{Format: format}})
	}
	for _, ref := range page.ActionScreenshotRefs {
		sources = append(sources, source{ref, firecrawljson.Content{Format: api.FormatScreenshot, Action: true}})
	}
	var contents []firecrawljson.Content
	for _, s := range sources {
		chunk, err := api.Read.Call(ctx, caller, api.ReadArgs{Ref: s.ref, Length: math.MaxInt32})
		if err != nil {
			return firecrawljson.Document{}, err
		}
		s.Data = chunk.Base64
		if chunk.Text != nil {
			s.Data = []byte(*chunk.Text)
		}
		contents = append(contents, s.Content)
	}
	return firecrawljson.NewDocument(page, asked, contents), nil
}
