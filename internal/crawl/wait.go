package crawl

import "time"

// WaitCode says what a running crawl is waiting for.
type WaitCode string

// What holds up a whole crawl.
const (
	WaitWorker     WaitCode = "WORKER"
	WaitTemporal   WaitCode = "TEMPORAL"
	WaitDisk       WaitCode = "DISK"
	WaitLane       WaitCode = "LANE"
	WaitHostPaused WaitCode = "HOST_PAUSED"
	WaitHostDown   WaitCode = "HOST_DOWN"
)

// The steps of a page, at which a crawl can wait too.
const (
	WaitDatabase   WaitCode = "DATABASE"
	WaitPace       WaitCode = "PACE"
	WaitResponse   WaitCode = "RESPONSE"
	WaitBrowser    WaitCode = "BROWSER"
	WaitMemory     WaitCode = "MEMORY"
	WaitConversion WaitCode = "CONVERSION"
)

// WaitCodes are all of them.
var WaitCodes = []WaitCode{WaitWorker, WaitTemporal, WaitDisk, WaitLane, WaitHostPaused, WaitHostDown,
	WaitDatabase, WaitPace, WaitResponse, WaitBrowser, WaitMemory, WaitConversion}

// IdleAfter is how long a crawl goes without advancing before it says what it waits for.
const IdleAfter = 5 * time.Second

// IsFault reports whether a wait of this length is more than a site or the crawl's own options explain.
func (code WaitCode) IsFault(waited time.Duration) bool {
	switch code {
	case WaitHostPaused, WaitHostDown:
		return false
	case WaitWorker, WaitDisk:
		return true
	case WaitPace, WaitResponse, WaitBrowser:
		return waited > 10*time.Minute // past the longest that a page's timeouts and actions allow
	}
	return waited > 20*time.Second
}

// Wait names the host that a crawl can go on with soonest.
type Wait struct {
	Host  string    `json:"host"`
	Until time.Time `json:"until"`
	// Down is set when every host that remains is down.
	Down bool `json:"down,omitempty"`
}

func (w *Wait) String() string {
	why := "which asked for a pause"
	if w.Down {
		why = "which is down"
	}
	return "host " + w.Host + ", " + why + ", until " + w.Until.UTC().Format(time.RFC3339)
}
