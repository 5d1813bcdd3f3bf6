package activities

import (
	"slices"
	"time"

	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/store"
	"github.com/drover/drover/internal/visit"
)

const (
	// maxClaims and maxHostClaims bound what a lane holds at once.
	maxClaims     = 4096
	maxHostClaims = 768
	// Each claim is a goroutine. Past workerClaims in all, a lane holds at most fewClaims.
	workerClaims = 8192
	fewClaims    = 8
	// surveyEvery is how often a lane looks for hosts that other lanes have
	// added or left. Each host adds surveyPerHost, to keep that a small cost.
	surveyEvery   = time.Second
	surveyPerHost = time.Millisecond
	// dryRetry is how soon a host that had nothing to claim is asked again.
	dryRetry = 250 * time.Millisecond
)

// hostBook decides how many URLs a lane claims on each host: enough to keep the
// host busy between commits, and so few that a slow host holds up no other.
type hostBook struct {
	concurrency int
	// paced hosts start too few requests a second for a deep queue to matter.
	paced bool

	hosts   map[string]*hostEntry
	claimed int
	// full is set when the last turn had no room for another claim.
	full bool
	// With several lanes, each takes its part of the hosts, and only a survey can tell which.
	shared     bool
	nextSurvey time.Time
}

type hostEntry struct {
	claimed int
	// window is how many to hold; finished, how many ended since the last turn.
	window, finished int
	// dry is set when the frontier had no more to give; askAt, when to ask again.
	dry   bool
	askAt time.Time
	// pausedUntil and down come from visits that the host put off.
	pausedUntil time.Time
	down        bool
}

func newHostBook(concurrency int, paced bool) *hostBook {
	return &hostBook{concurrency: concurrency, paced: paced, hosts: map[string]*hostEntry{}}
}

func (b *hostBook) entry(host string) *hostEntry {
	h := b.hosts[host]
	if h == nil {
		h = &hostEntry{}
		b.hosts[host] = h
	}
	return h
}

func (b *hostBook) surveyDue() bool { return !time.Now().Before(b.nextSurvey) }

// wants returns how many URLs to claim on each host, when the worker's lanes hold inWorker between them.
func (b *hostBook) wants(inWorker int) map[string]int {
	room := max(min(maxClaims-b.claimed, workerClaims-inWorker), fewClaims-b.claimed)
	b.full = room <= 0
	wants, now := map[string]int{}, time.Now()
	for host, h := range b.hosts {
		spare := b.concurrency
		if b.paced {
			spare = 1
		}
		h.window = min(max(b.concurrency+spare+3*h.finished, h.window*3/4), maxHostClaims)
		// Pages that just finished may have added links.
		ask := !now.Before(h.pausedUntil) && (h.finished > 0 || !now.Before(h.askAt))
		if n := min(h.window-h.claimed, room); ask && n > 0 {
			wants[host], room = n, room-n
		}
		h.finished = 0
	}
	return wants
}

// update takes in what a turn claimed and found.
func (b *hostBook) update(turn store.CommitRequest, reply store.CommitResult) {
	now := time.Now()
	b.shared = reply.Lanes > 1
	got := map[string]int{}
	for _, claim := range reply.Claims {
		got[claim.URL.HostPort()]++
	}
	for host, n := range turn.Wants {
		h := b.entry(host)
		h.claimed, b.claimed, h.dry = h.claimed+got[host], b.claimed+got[host], got[host] < n
		h.askAt = now
		if h.dry {
			h.askAt = now.Add(dryRetry + time.Duration(len(b.hosts))*surveyPerHost)
		}
	}
	if reply.Hosts != nil {
		b.survey(reply, now)
	}
	for host := range reply.Grown {
		if _, asked := turn.Wants[host]; asked {
			continue
		}
		if h := b.hosts[host]; h != nil || !b.shared {
			h = b.entry(host)
			h.dry, h.askAt = false, now
		}
	}
}

// survey replaces the hosts with this lane's part of those that have URLs.
func (b *hostBook) survey(reply store.CommitResult, now time.Time) {
	b.nextSurvey = now.Add(surveyEvery + time.Duration(len(reply.Hosts))*surveyPerHost)
	var own []string
	for i, host := range reply.Hosts {
		// With fewer hosts than lanes, lanes share a host.
		if n := min(reply.Lanes, len(reply.Hosts)); i%n == reply.Index%n {
			own = append(own, host)
		}
	}
	for host, h := range b.hosts {
		if _, kept := slices.BinarySearch(own, host); !kept && h.claimed == 0 {
			delete(b.hosts, host)
		} else if !kept {
			h.askAt, h.pausedUntil = b.nextSurvey, latest(h.pausedUntil, b.nextSurvey)
		}
	}
	for _, host := range own {
		if h := b.entry(host); reply.Again {
			h.dry, h.askAt = false, now
		}
	}
}

// finish records a visit's end, and reports whether a turn now would keep the
// lane from running out of work.
func (b *hostBook) finish(outcome *visit.Outcome) (hungry bool) {
	h := b.entry(outcome.Claim.URL.HostPort())
	h.claimed--
	b.claimed--
	if outcome.Until.IsZero() {
		h.finished++
		h.down = false
	} else {
		h.pausedUntil, h.down = latest(h.pausedUntil, outcome.Until), outcome.Down
	}
	// A dry host waits for the links of its last pages, so they are committed together.
	return b.claimed == 0 || !b.paced && len(b.hosts) == 1 && !h.dry && h.claimed <= h.window/2
}

// untilDue is the time until some host with room is worth asking again.
func (b *hostBook) untilDue() time.Duration {
	due := b.nextSurvey
	if !b.full && b.claimed < maxClaims {
		for _, h := range b.hosts {
			if at := latest(h.askAt, h.pausedUntil); (h.claimed == 0 || h.dry) && h.claimed <= h.window && at.Before(due) {
				due = at
			}
		}
	}
	return time.Until(due)
}

// anyPaused reports whether some host has put its URLs off.
func (b *hostBook) anyPaused() bool {
	now := time.Now()
	for _, h := range b.hosts {
		if h.pausedUntil.After(now) {
			return true
		}
	}
	return false
}

// waiting returns the soonest pause to end if every host is paused, and otherwise nil.
func (b *hostBook) waiting() *crawl.Wait {
	if b.shared {
		return nil
	}
	var wait *crawl.Wait
	down, now := true, time.Now()
	for host, h := range b.hosts {
		// A host stays down through the probe that ends each pause.
		if !h.down && !h.pausedUntil.After(now) {
			return nil
		}
		down = down && h.down
		if wait == nil || h.pausedUntil.Before(wait.Until) {
			wait = &crawl.Wait{Host: host, Until: h.pausedUntil}
		}
	}
	if wait != nil {
		wait.Down = down
	}
	return wait
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}
