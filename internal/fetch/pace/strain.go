package pace

import (
	"math"
	"time"
)

const (
	firstSlowdown = 100 * time.Millisecond
	// maxSlowdown stays under Patience; a longer pause is for Retry-After to ask.
	maxSlowdown = 4 * time.Second
	// A slowdown fades a little with each answer, and with time.
	fadePerAnswer = 0.95
	fadeHalfLife  = 10 * time.Second

	usualSamples = 50
	// A host is struggling when its recent answers take this long, and several
	// times as long as its usual ones.
	strugglingLatency = 500 * time.Millisecond
	strugglingFactor  = 3
)

// strain follows how well a host bears its load.
type strain struct {
	// slowdown is added to the gap after a 429 or 503.
	slowdown  time.Duration
	changedAt time.Time
	refusedAt time.Time

	samples       int
	usual, recent time.Duration
}

func (s *strain) refused(started, now time.Time) {
	// Requests that were in flight together count as one refusal.
	if started.Before(s.refusedAt) {
		return
	}
	s.slowdown = min(max(2*s.slowdown, firstSlowdown), maxSlowdown)
	s.refusedAt, s.changedAt = now, now
}

func (s *strain) answered(latency time.Duration, now time.Time) {
	s.samples = min(s.samples+1, usualSamples)
	s.usual += (latency - s.usual) / time.Duration(s.samples)
	s.recent += (latency - s.recent) / time.Duration(min(s.samples, 3))
	if s.slowdown == 0 {
		return
	}
	fade := fadePerAnswer * math.Exp2(-now.Sub(s.changedAt).Seconds()/fadeHalfLife.Seconds())
	s.slowdown, s.changedAt = time.Duration(float64(s.slowdown)*fade), now
	if s.slowdown < firstSlowdown/20 {
		s.slowdown = 0
	}
}

// limit halves the requests at once while the host is struggling.
func (s *strain) limit(concurrency int) int {
	if s.recent > strugglingLatency && s.recent > strugglingFactor*s.usual {
		return max(1, concurrency/2)
	}
	return concurrency
}
