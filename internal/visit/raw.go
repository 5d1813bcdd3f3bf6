package visit

import (
	"context"
	"strings"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/convert"
	"github.com/drover/drover/internal/crawl/weburl"
	"github.com/drover/drover/internal/fetch"
)

// Raw makes one request under robots.txt and the host's pace, with no redirect or retry.
func (v *Visitor) Raw(ctx context.Context, caller Caller, u weburl.URL, args api.ProxyFetchArgs) (raw api.RawAnswer, _ error) {
	c, err := v.callerChain(ctx, caller, u)
	if err != nil {
		return raw, err
	}
	defer c.release()
	c.job.credentials = v.Client.WithProxySecrets(fetch.NewCredentials(args.Headers, nil, []string{u.Origin()}), "")
	c.job.hasCredentials = len(args.Headers) > 0
	if err := c.begin(ctx, u, fetchOptions{}); err != nil {
		return raw, c.callerError(u, err)
	}
	resp, err := v.Client.Do(ctx, fetch.Request{URL: u, Method: args.Method, Header: c.header(u, fetchOptions{accept: "*/*"}), MaxBytes: v.MaxResponseBytes, Memory: &c.resources})
	c.release()
	if err != nil {
		return raw, err
	}
	const copies = 8 // decoded, redacted and encoded for the caller
	if err := c.resources.Grow(ctx, copies*int64(len(resp.Body))); err != nil {
		return raw, err
	}
	raw = api.RawAnswer{URL: u.String(), StatusCode: resp.Status, Headers: map[string]string{}, Truncated: resp.Truncated}
	for name, values := range resp.Header {
		raw.Headers[strings.ToLower(name)] = string(c.job.credentials.Redact([]byte(strings.Join(values, ", "))))
	}
	a := answer{resp, u}
	switch docType, _ := a.classify(); {
	case args.Format == "base64" || docType == convert.Binary || !docType.IsText && args.Format != "markdown":
		raw.Base64 = c.redactBody(resp.Body, resp.Truncated)
	case args.Format == "markdown":
		p, err := c.convert(ctx, a)
		raw.Text = new(string(p.doc.Markdown))
		return raw, err
	default:
		text := docType.Decode(resp.Body, resp.Header.Get("Content-Type"))
		raw.Text = new(string(c.redactBody(text, resp.Truncated)))
	}
	return raw, nil
}
