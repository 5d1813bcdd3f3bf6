// Package webhook delivers a crawl's events.
package webhook

import (
	"context"
	"errors"
	"log/slog"

	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/worker"

	"github.com/drover/drover/internal/api"
	"github.com/drover/drover/internal/crawl"
	"github.com/drover/drover/internal/fetch"
	"github.com/drover/drover/internal/secret"
	"github.com/drover/drover/internal/store"
)

const (
	signatureHeader = "X-Firecrawl-Signature"
	eventHeader     = "X-Drover-Event-Id"
)

// Config is what a Dispatcher works with.
type Config struct {
	Store    *store.Store
	Temporal client.Client
	Secrets  *secret.Box
	Client   *fetch.Client
	As       func(tenant string) api.Caller
	Log      *slog.Logger
}

// Dispatcher keeps a workflow running for each crawl that owes events.
type Dispatcher struct{ config Config }

// New returns a Dispatcher.
func New(config Config) *Dispatcher { return &Dispatcher{config} }

// Register adds the workflow and its activities to a worker.
func (d *Dispatcher) Register(worker.Registry) {}

// Launch starts the delivery of c's events.
func (d *Dispatcher) Launch(context.Context, *store.Crawl) {}

// Patrol starts any delivery that is owed.
func (d *Dispatcher) Patrol(context.Context) error { return nil }

func messageOf(err error) string {
	if coded, ok := errors.AsType[*crawl.Error](err); ok {
		return coded.Message
	}
	return err.Error()
}
