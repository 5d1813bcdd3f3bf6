//go:build !noembed

package temporaltest

import (
	"log/slog"
	"testing"

	"github.com/drover/drover/internal/local/access"
	"github.com/drover/drover/internal/local/temporal"
	"github.com/drover/drover/internal/testing/pgtest"
)

// Start runs a server with no workflows until the test ends. Each call has a
// server of its own, so tests can use the same task queue side by side.
func Start(t testing.TB) access.Access {
	t.Helper()
	server, err := temporal.Start(t.Context(), temporal.Config{DatabaseURL: pgtest.URL(t), Dir: t.TempDir(), Log: slog.Default()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Stop)
	return server.Access
}
