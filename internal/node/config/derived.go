package config

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"strconv"

	"github.com/drover/drover/internal/fair"
	"github.com/drover/drover/internal/local/access"
)

// Level is the least level that is logged.
func (s Settings) Level() (level slog.Level, _ error) {
	if level.UnmarshalText([]byte(s.LogLevel)) != nil {
		return level, fmt.Errorf("DROVER_LOG_LEVEL is %q: write debug, info, warn or error", s.LogLevel)
	}
	return level, nil
}

// UserAgent is what a Drover of this version calls itself.
func (s Settings) UserAgent(version string) string {
	if s.Contact == "" {
		return "Drover/" + version
	}
	return "Drover/" + version + " (+" + s.Contact + ")"
}

// ExternalTemporal is how to reach the Temporal at DROVER_TEMPORAL_ADDRESS.
func (s Settings) ExternalTemporal() (a access.Access, err error) {
	a = access.Access{Address: s.TemporalAddress, Namespace: s.TemporalNamespace, APIKey: s.TemporalAPIKey,
		ServerName: s.TemporalServerName, TLS: s.TemporalAPIKey != ""}
	if s.TemporalTLS != "" {
		a.TLS, err = strconv.ParseBool(s.TemporalTLS)
		if err != nil {
			return a, fmt.Errorf("DROVER_TEMPORAL_TLS is %q: write true or false", s.TemporalTLS)
		}
	}
	err = cmp.Or(readPEM(s.TemporalCAFile, &a.CAPEM), readPEM(s.TemporalCertFile, &a.CertPEM), readPEM(s.TemporalKeyFile, &a.KeyPEM))
	return a, err
}

// readPEM reads the file at path, if one is set.
func readPEM(path string, pem *string) error {
	if path == "" {
		return nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("a DROVER_TEMPORAL_ file cannot be read: %w", err)
	}
	*pem = string(text)
	return nil
}

// MemoryPlan divides DROVER_MEMORY.
type MemoryPlan struct {
	// Budget is what bodies, conversions and reads draw on. One piece of work at a
	// time may pass it, and the largest such is a PDF, with up to Document.
	Budget   fair.Limits
	Document int64
	// Heap is where Go's collector works harder. The rest is for the program's own
	// code and for PDF sandboxes, which lie outside the heap.
	Heap int64
}

// MemoryPlan returns the parts of the process's memory.
func (s Settings) MemoryPlan() MemoryPlan {
	total := int64(s.Memory)
	return MemoryPlan{Budget: fair.Limits{Shared: total / 6, Reserve: total / 48}, Document: total / 4, Heap: total * 9 / 16}
}
