// Package work counts the steps that a page costs, and stops its conversion
// when they pass a limit or the result is no longer wanted.
package work

import (
	"context"
	"errors"
)

// ErrLimit is the error of work that took more steps than it was given.
var ErrLimit = errors.New("too much work")

// checkEvery is about a millisecond of steps.
const checkEvery = 1 << 18

// Meter counts steps, each about 5 ns: a visit to a node, or a look at four bytes.
// Outside Run it sets no limit. Its zero value is ready.
type Meter struct {
	ctx          context.Context
	spent, limit int64
	nextCheck    int64
}

// stop unwinds to Run. The stages are deeply recursive, and an error
// returned from each of their calls would slow every page.
type stop struct{ err error }

// Run calls do, and ends it early with ErrLimit or ctx's error. A Run inside
// another has a limit of its own, and its steps do not count for the outer one.
func (m *Meter) Run(ctx context.Context, limit int64, do func()) (err error) {
	outer := *m
	*m = Meter{ctx: ctx, limit: limit}
	defer func() {
		*m = outer
		switch cause := recover().(type) {
		case nil:
		case stop:
			err = cause.err
		default:
			panic(cause)
		}
	}()
	m.Check()
	do()
	return nil
}

// Spend counts steps. It does not return if the work is to stop.
func (m *Meter) Spend(steps int) {
	m.spent += int64(steps)
	if m.spent > m.nextCheck {
		m.Check()
	}
}

// Spent is the number of steps that the current Run has taken.
func (m *Meter) Spent() int64 { return m.spent }

// Check does not return if the work is to stop.
func (m *Meter) Check() {
	m.nextCheck = m.spent + checkEvery
	if m.ctx == nil {
		return
	}
	if err := m.ctx.Err(); err != nil {
		panic(stop{err})
	}
	if m.spent > m.limit {
		panic(stop{ErrLimit})
	}
}
