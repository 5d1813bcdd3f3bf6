// Package firecrawl serves Firecrawl's v2 HTTP API over Drover's operations.
package firecrawl

import (
	"errors"
	"log/slog"
	"net/http"

	"github.com/drover/drover/internal/api"
)

// ErrUnauthorized is what an Authenticate returns for a missing or unknown token.
var ErrUnauthorized = errors.New("unauthorized")

// Authenticate returns the operations of a request's tenant.
type Authenticate func(*http.Request) (api.Caller, error)

// Handler serves the routes under /v2/.
func Handler(Authenticate, *slog.Logger) http.Handler { return http.NewServeMux() }
