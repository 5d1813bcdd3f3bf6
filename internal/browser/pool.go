package browser

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"sync"
	"time"

	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/fair"
)

const (
	sessionIdleTime = 2 * time.Minute
	// maxIdleSessions bounds the contexts that a run of one-page scrapes leaves behind.
	maxIdleSessions = 8
)

// pool renders in one local browser, which runs only while it has sessions.
type pool struct {
	config Config
	ctx    context.Context
	cancel context.CancelFunc
	slots  *fair.Pool

	mu       sync.Mutex
	browser  *chromium
	sessions map[string]*session
}

func newPool(config Config) *pool {
	ctx, cancel := context.WithCancel(context.Background())
	return &pool{config: config, ctx: ctx, cancel: cancel, slots: fair.NewSlots(config.Tabs)}
}

func (p *pool) Check(options crawl.Options, formats []crawl.Format) error {
	if !Needed(options, formats) {
		return nil
	}
	return checkScript(scriptOf(options))
}

func (p *pool) Available() error {
	_, err := Find(p.config.Path)
	return err
}

func (p *pool) Render(ctx context.Context, req Request) (*Result, error) {
	if err := checkScript(req.script()); err != nil {
		return nil, err
	}
	if req.Session == "" { // it shares nothing with any other
		req.Session = rand.Text()
	}
	release, err := p.slots.Acquire(ctx, req.share())
	if err != nil {
		return nil, err
	}
	defer release()
	result, err := p.render(ctx, req)
	if err != nil {
		err = cmp.Or(ctx.Err(), p.explain(req, err))
	}
	return result, err
}

func (p *pool) explain(req Request, err error) error {
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused.error
	}
	coded, ok := errors.AsType[*crawl.Error](err)
	if !ok {
		coded = crawl.Errorf(crawl.Network, "the browser failed while it rendered the page (%v); try again", err)
	}
	return &crawl.Error{Code: coded.Code, Message: redactMessage(p.config.Client, req, coded.Message)}
}

func (p *pool) render(ctx context.Context, req Request) (*Result, error) {
	s, err := p.acquire(req)
	if err != nil {
		return nil, err
	}
	defer p.release(s)
	t, err := openTab(ctx, s, req)
	if err != nil {
		return nil, err
	}
	result, err := t.render()
	t.close()
	if err != nil {
		result = &Result{}
	}
	// Tabs of one crawl share connections, so each reports what arrived since the last report.
	result.Bytes = s.loaded.Swap(0)
	return result, err
}

func (p *pool) acquire(req Request) (*session, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil {
		return nil, crawl.Errorf(crawl.Unavailable, "the worker is shutting down; try again")
	}
	if p.browser == nil || p.browser.ctx.Err() != nil {
		p.stopBrowser()
		started, err := launch(p.ctx, p.config)
		if err != nil {
			return nil, err
		}
		p.browser, p.sessions = started, map[string]*session{}
	}
	s := p.sessions[req.Session]
	if s == nil {
		var err error
		if s, err = newSession(p.browser, p.config.Client, req); err != nil {
			return nil, err
		}
		p.sessions[req.Session] = s
	}
	s.users++
	return s, nil
}

func (p *pool) release(s *session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.users--
	s.lastUsed = time.Now()
	if s.expiry == nil {
		s.expiry = time.AfterFunc(sessionIdleTime, func() { p.expire(s) })
	}
	s.expiry.Reset(sessionIdleTime)

	idle, oldest := 0, s
	for _, other := range p.sessions {
		if other.users == 0 {
			idle++
			if other.lastUsed.Before(oldest.lastUsed) {
				oldest = other
			}
		}
	}
	if idle > maxIdleSessions {
		p.drop(oldest)
	}
}

func (p *pool) expire(s *session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.drop(s)
	if len(p.sessions) == 0 {
		p.stopBrowser()
	}
}

func (p *pool) drop(s *session) {
	if s.users == 0 && p.sessions[s.id] == s {
		delete(p.sessions, s.id)
		s.close()
	}
}

func (p *pool) stopBrowser() {
	if p.browser != nil {
		p.browser.stop()
	}
	p.browser, p.sessions = nil, nil
}

func (p *pool) Close() {
	p.cancel()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stopBrowser()
}
