//go:build noembed

package temporal

import (
	"context"
	"errors"
)

// Start always fails in a build without the embedded server.
func Start(context.Context, Config) (*Server, error) {
	return nil, errors.New("this build of Drover has no embedded Temporal: set DROVER_TEMPORAL_ADDRESS to the host:port of a Temporal server")
}
