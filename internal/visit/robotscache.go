package visit

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/drover/drover/internal/crawl/robots"
)

// A process keeps so many robots.txt files, and so many bytes of their rules.
const (
	robotsCacheFiles = 20_000
	robotsCacheBytes = 64 << 20
)

// robotsKey has the proxy's exit, since a site may answer each country differently.
type robotsKey struct{ origin, country string }

// robotsFile is what a process knows of one origin's robots.txt.
type robotsFile struct {
	good atomic.Pointer[robotsCopy]
	// size and dropped belong to the cache's lock.
	size    int
	dropped bool
	// lock is one that a context can give up on. It guards the fields below.
	lock             chan struct{}
	began, completed time.Time
	err              error
}

type robotsCopy struct {
	rules *robots.Rules
	at    time.Time
}

// robotsCache drops the files that were used longest ago.
type robotsCache struct {
	mu          sync.Mutex
	files       *simplelru.LRU[robotsKey, *robotsFile]
	size, limit int
}

func newRobotsCache(limit int) *robotsCache {
	c := &robotsCache{limit: limit}
	c.files, _ = simplelru.NewLRU(robotsCacheFiles, func(_ robotsKey, file *robotsFile) { // fails only for a size below 1
		c.size -= file.size
		file.dropped = true
	})
	return c
}

// file returns the entry for key, which it adds if need be.
func (c *robotsCache) file(key robotsKey) *robotsFile {
	c.mu.Lock()
	defer c.mu.Unlock()
	file, ok := c.files.Get(key)
	if !ok {
		file = &robotsFile{lock: make(chan struct{}, 1)}
		c.files.Add(key, file)
	}
	return file
}

// copyOf returns the last copy that was read, or nil. It adds no entry, so links to other sites push nothing out.
func (c *robotsCache) copyOf(key robotsKey) *robotsCopy {
	c.mu.Lock()
	defer c.mu.Unlock()
	if file, ok := c.files.Get(key); ok {
		return file.good.Load()
	}
	return nil
}

// keep gives a file its new copy.
func (c *robotsCache) keep(file *robotsFile, fresh *robotsCopy) {
	file.good.Store(fresh)
	size := fresh.rules.Size()
	c.mu.Lock()
	defer c.mu.Unlock()
	if file.dropped {
		return
	}
	c.size += size - file.size
	file.size = size
	for c.size > c.limit && c.files.Len() > 1 {
		c.files.Remove(c.victim(file))
	}
}

// victim is the oldest file but spared that is larger than the average, so that a
// few huge files push out each other, and not the many small ones.
func (c *robotsCache) victim(spared *robotsFile) robotsKey {
	keys := c.files.Keys()
	for _, key := range keys {
		if file, _ := c.files.Peek(key); file != spared && file.size*len(keys) >= c.size-spared.size {
			return key
		}
	}
	return keys[0]
}
