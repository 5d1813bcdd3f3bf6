package webhook

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/fetch"
)

const (
	// maxMetadataBytes is small because every event repeats the metadata.
	maxMetadataBytes = 16 << 10
	// lookupLimit keeps a slow resolver from holding up a submission. Each
	// delivery passes the guard anyway.
	lookupLimit = 3 * time.Second
)

// Check refuses a webhook that could never be delivered to. Its errors quote
// neither the URL's path nor a header's value, which are often secrets.
func Check(ctx context.Context, guard *fetch.Guard, hook api.Webhook) error {
	target, err := weburl.ParseArgument(hook.URL)
	if err != nil {
		return api.Errorf(api.CodeInvalidArgument, "webhook.url: %v", err)
	}
	if err := checkHeaders(hook.Headers); err != nil {
		return err
	}
	if metadata, err := json.Marshal(hook.Metadata); err != nil || len(metadata) > maxMetadataBytes {
		return api.Errorf(api.CodeInvalidArgument, "webhook.metadata must be at most %d bytes of JSON; send an id instead", maxMetadataBytes)
	}
	ctx, cancel := context.WithTimeout(ctx, lookupLimit)
	defer cancel()
	if err := guard.Check(ctx, target); api.CodeOf(err) == api.CodeBlockedAddress {
		return api.Errorf(api.CodeForbidden, "webhook.url: %s", messageOf(err))
	}
	return nil
}

func checkHeaders(headers map[string]string) error {
	if err := fetch.CheckHeaders("webhook.headers", headers); err != nil {
		return err
	}
	for name := range headers {
		name = http.CanonicalHeaderKey(name)
		switch name {
		case signatureHeader, eventHeader, "Content-Encoding":
			return api.Errorf(api.CodeInvalidArgument, "webhook.headers may not set %s, which describes each event; remove it", name)
		}
	}
	return nil
}

func messageOf(err error) string {
	if coded, ok := errors.AsType[*api.Error](err); ok {
		return coded.Message
	}
	return err.Error()
}
