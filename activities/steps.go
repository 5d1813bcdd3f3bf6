package activities

import (
	"slices"
	"sync/atomic"

	"github.com/drover/drover/internal/crawl"
)

// steps are where a URL can wait. The earlier ones hold up the later.
var steps = [...]crawl.WaitCode{crawl.WaitMemory, crawl.WaitConversion, crawl.WaitBrowser, crawl.WaitResponse, crawl.WaitPace}

// stepCounts is how many of a lane's URLs are at each step.
type stepCounts [len(steps)]atomic.Int32

func (c *stepCounts) Enter(step crawl.WaitCode) { c[slices.Index(steps[:], step)].Add(1) }
func (c *stepCounts) Leave(step crawl.WaitCode) { c[slices.Index(steps[:], step)].Add(-1) }

// foremost returns the step that the lane is waiting for, or "".
func (c *stepCounts) foremost() crawl.WaitCode {
	for i, step := range steps {
		if c[i].Load() > 0 {
			return step
		}
	}
	return ""
}
