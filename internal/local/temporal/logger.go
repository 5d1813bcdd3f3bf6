//go:build !noembed

package temporal

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.temporal.io/server/common/log/tag"
)

type phase int32

const (
	starting phase = iota
	serving
	ending
)

// repeatInterval spaces out one message: a database outage repeats a few of them many times a second.
const repeatInterval = time.Minute

// logger passes Temporal's warnings and errors to slog. While its services are
// starting or stopping they complain of each other's absence, so it passes on only fatal ones then.
type logger struct {
	to    *slog.Logger
	phase atomic.Int32
	// fatal receives the reason when Temporal gives up while starting.
	fatal chan error

	mu      sync.Mutex
	since   time.Time
	written map[string]bool
}

func newLogger(to *slog.Logger) *logger {
	return &logger{to: to.With("component", "temporal"), fatal: make(chan error, 1)}
}

func (l *logger) enter(p phase) { l.phase.Store(int32(p)) }

func (*logger) Debug(string, ...tag.Tag) {}

func (*logger) Info(string, ...tag.Tag) {}

func (l *logger) Warn(message string, tags ...tag.Tag) { l.write(slog.LevelWarn, message, tags) }

func (l *logger) Error(message string, tags ...tag.Tag) { l.write(slog.LevelError, message, tags) }

func (l *logger) DPanic(message string, tags ...tag.Tag) { l.write(slog.LevelError, message, tags) }

func (*logger) Panic(message string, tags ...tag.Tag) { panic(reason(message, tags)) }

// Fatal must not return. Once serving, it means that Temporal's memory cannot be trusted, and only a new process mends that.
func (l *logger) Fatal(message string, tags ...tag.Tag) {
	if phase(l.phase.Load()) == serving {
		l.to.Error("Temporal cannot go on; start Drover again", "error", reason(message, tags))
		os.Exit(1)
	}
	select {
	case l.fatal <- reason(message, tags):
	default:
	}
	select {} // Start reports the reason; a panic or Goexit here would end the process
}

func (l *logger) write(level slog.Level, message string, tags []tag.Tag) {
	if phase(l.phase.Load()) != serving || isRoutine(message, tags) {
		level = slog.LevelDebug
	}
	if !l.to.Enabled(context.Background(), level) || level > slog.LevelDebug && l.repeated(message) {
		return
	}
	attributes := make([]slog.Attr, len(tags))
	for i, t := range tags {
		attributes[i] = slog.String(t.Key(), fmt.Sprint(t.Value()))
	}
	l.to.LogAttrs(context.Background(), level, message, attributes...)
}

func (l *logger) repeated(message string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.since) > repeatInterval {
		l.since = time.Now()
		l.written = map[string]bool{}
	}
	seen := l.written[message]
	l.written[message] = true
	return seen
}

// isRoutine recognises what needs no one's attention.
func isRoutine(message string, tags []tag.Tag) bool {
	switch message {
	case "Fail to process task", // it is retried, and has another message if it keeps failing
		"GetHistory page size is larger than threshold": // the UI always asks for such a page
		return true
	}
	return strings.Contains(errorText(tags), context.Canceled.Error()) // every stopping worker gives up its polls
}

func reason(message string, tags []tag.Tag) error {
	return fmt.Errorf("%s: %s", message, errorText(tags))
}

func errorText(tags []tag.Tag) string {
	for _, t := range tags {
		if strings.EqualFold(t.Key(), "error") {
			return fmt.Sprint(t.Value())
		}
	}
	return ""
}
