package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/drover/drover/internal/fetch/redact"
)

// ServiceClient calls a service that the operator configured, such as a search provider.
// The service may be private, so no Guard or proxy stands before it. It follows no
// redirect, so the key goes nowhere else. It is safe for concurrent use.
type ServiceClient struct {
	http *http.Client
	key  *redact.Set
}

// NewServiceClient returns a client that keeps key, which may be empty, out of its errors.
// Callers put the key in the header that their service wants.
func NewServiceClient(key string) *ServiceClient {
	return &ServiceClient{
		key: redact.NewSet([]string{key}),
		http: &http.Client{
			Transport: &http.Transport{
				DialContext:            (&net.Dialer{Timeout: connectTimeout}).DialContext,
				TLSHandshakeTimeout:    tlsTimeout,
				ForceAttemptHTTP2:      true,
				MaxIdleConnsPerHost:    16,
				IdleConnTimeout:        idleTimeout,
				MaxResponseHeaderBytes: maxHeaderBytes,
			},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
}

// ParseServiceURL accepts an http or https URL. It gives no error, which would quote a secret in the URL.
func ParseServiceURL(text string) (u *url.URL, ok bool) {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, false
	}
	return u, true
}

// ServiceRequest is one call of a service.
type ServiceRequest struct {
	// Method defaults to GET.
	Method string
	URL    url.URL
	Header http.Header
	Body   []byte
	// Timeout covers the answer's body too, and MaxBytes limits it. They default as a Request's do.
	Timeout  time.Duration
	MaxBytes int64
}

// StatusError is an answer of a service other than 200. Its body may hold the key.
type StatusError struct {
	Status int
	Header http.Header
	Body   []byte
}

func (e *StatusError) Error() string { return fmt.Sprintf("the service answered %d", e.Status) }

// ErrAnswerTooLong is for an answer past ServiceRequest.MaxBytes.
var ErrAnswerTooLong = errors.New("the answer is too long")

// Do returns the body of a 200 answer. It fails with a *StatusError, ErrAnswerTooLong,
// one of context's errors, or a few words that hold neither the URL nor the key.
func (s *ServiceClient) Do(ctx context.Context, req ServiceRequest) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(req.Timeout, defaultTimeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, req.Method, req.URL.String(), bytes.NewReader(req.Body))
	if err != nil {
		return nil, s.describe(err)
	}
	maps.Copy(request.Header, req.Header)
	response, err := s.http.Do(request)
	if err != nil {
		return nil, s.describe(err)
	}
	defer response.Body.Close()
	limit := cmp.Or(req.MaxBytes, defaultMaxBytes)
	body, err := io.ReadAll(io.LimitReader(response.Body, limit+1))
	switch {
	case err != nil:
		return nil, s.describe(err)
	case response.StatusCode != http.StatusOK:
		return nil, &StatusError{Status: response.StatusCode, Header: response.Header, Body: body}
	case int64(len(body)) > limit:
		return nil, ErrAnswerTooLong
	}
	return body, nil
}

// describe does not wrap err, whose text holds the URL.
func (s *ServiceClient) describe(err error) error {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return context.DeadlineExceeded
	case errors.Is(err, context.Canceled):
		return context.Canceled
	}
	return errors.New(s.Redact(Cause(err)))
}

// Redact takes the key out of text that the service sent.
func (s *ServiceClient) Redact(text string) string { return s.key.RedactString(text) }

// Close drops the idle connections.
func (s *ServiceClient) Close() { s.http.CloseIdleConnections() }
