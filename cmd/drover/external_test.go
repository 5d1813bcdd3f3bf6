//go:build unix && noembed

package main

import (
	"testing"

	"github.com/drover/drover/internal/testing/temporaltest"
)

// temporalSettings starts a Temporal for a server that was built without one.
func temporalSettings(t *testing.T) []string {
	return []string{"DROVER_TEMPORAL_ADDRESS=" + temporaltest.Start(t).Address}
}
