// Package metrics holds the Prometheus instruments of one process.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Metrics are the instruments. No label holds a URL, host or tenant.
type Metrics struct {
	registry *prometheus.Registry

	Pages         *prometheus.CounterVec
	Bytes         prometheus.Counter
	Lanes         prometheus.Gauge
	CommitSeconds prometheus.Histogram
	FetchSeconds  *prometheus.HistogramVec
	CallSeconds   *prometheus.HistogramVec
}

// New returns instruments on a registry of their own.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(registry)
	return &Metrics{
		registry:      registry,
		Pages:         with.NewCounterVec(prometheus.CounterOpts{Name: "drover_pages_total", Help: "Pages committed, by status."}, []string{"status"}),
		Bytes:         with.NewCounter(prometheus.CounterOpts{Name: "drover_fetched_bytes_total", Help: "Decoded bytes of committed pages."}),
		Lanes:         with.NewGauge(prometheus.GaugeOpts{Name: "drover_lanes", Help: "Lanes running in this process."}),
		CommitSeconds: with.NewHistogram(prometheus.HistogramOpts{Name: "drover_commit_seconds", Help: "Time to commit a batch and claim the next."}),
		FetchSeconds:  with.NewHistogramVec(prometheus.HistogramOpts{Name: "drover_fetch_seconds", Help: "Time of requests, by status class or error code."}, []string{"result"}),
		CallSeconds:   with.NewHistogramVec(prometheus.HistogramOpts{Name: "drover_call_seconds", Help: "Time of API calls, by operation and code."}, []string{"operation", "code"}),
	}
}

// Gauge adds a gauge that is read at each scrape.
func (m *Metrics) Gauge(name, help string, read func() float64) {
	promauto.With(m.registry).NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
}

// Registerer takes instruments that are made elsewhere.
func (m *Metrics) Registerer() prometheus.Registerer { return m.registry }

// Handler serves the metrics.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}
