//go:build unix && !noembed

package main

import "testing"

// temporalSettings are none, as the server has a Temporal of its own.
func temporalSettings(*testing.T) []string { return nil }
