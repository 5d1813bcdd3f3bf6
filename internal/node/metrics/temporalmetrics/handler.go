// Package temporalmetrics puts the Temporal SDK's metrics on a Prometheus registry.
// Counters end in _total and timers in _seconds, as on Temporal's own dashboards.
package temporalmetrics

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"go.temporal.io/sdk/client"
)

const (
	// maxSeries is several times what a busy process has. It is there because the
	// type of a workflow is named by whoever starts it.
	maxSeries = 1000

	queueTag = "task_queue"
	// ownQueue stands for any queue of one worker alone, whose name holds its machine's.
	ownQueue = "own"
	// unset is the SDK's value for a tag that does not apply.
	unset = "none"
)

// keptTags become labels, and the rest are dropped.
var keptTags = [...]string{"operation", "workflow_type", "activity_type", queueTag, "worker_type", "poller_type", "status_code", "failure_reason", "cause"}

// tags has a value, or "", for each of keptTags.
type tags [len(keptTags)]string

// buckets run from a local call to a long poll or a lane.
var buckets = []float64{0.005, 0.025, 0.1, 0.5, 2, 10, 40, 120}

// New returns a handler for one client. sharedQueue is the only task queue that is shown by name.
func New(registerer prometheus.Registerer, sharedQueue string) client.MetricsHandler {
	all := &instruments{series: map[seriesKey]prometheus.Collector{}}
	registerer.MustRegister(all)
	return handler{instruments: all, sharedQueue: sharedQueue}
}

type handler struct {
	instruments *instruments
	sharedQueue string
	tags        tags
}

func (h handler) WithTags(added map[string]string) client.MetricsHandler {
	for name, value := range added {
		i := slices.Index(keptTags[:], name)
		switch {
		case i < 0:
		case value == unset || value == "":
			h.tags[i] = ""
		case name == queueTag && value != h.sharedQueue:
			h.tags[i] = ownQueue
		default:
			h.tags[i] = value
		}
	}
	return h
}

func (h handler) Counter(name string) client.MetricsCounter {
	key := seriesKey{strings.TrimSuffix(name, "_total") + "_total", h.tags}
	return counter{instrument(h.instruments, key, func(options prometheus.Opts) prometheus.Counter {
		return prometheus.NewCounter(prometheus.CounterOpts(options))
	})}
}

func (h handler) Gauge(name string) client.MetricsGauge {
	return gauge{instrument(h.instruments, seriesKey{name, h.tags}, func(options prometheus.Opts) prometheus.Gauge {
		return prometheus.NewGauge(prometheus.GaugeOpts(options))
	})}
}

func (h handler) Timer(name string) client.MetricsTimer {
	return timer{instrument(h.instruments, seriesKey{name + "_seconds", h.tags}, func(options prometheus.Opts) prometheus.Histogram {
		return prometheus.NewHistogram(prometheus.HistogramOpts{Name: options.Name, Help: options.Help, ConstLabels: options.ConstLabels, Buckets: buckets})
	})}
}

type (
	counter struct{ series prometheus.Counter }
	gauge   struct{ series prometheus.Gauge }
	timer   struct{ series prometheus.Histogram }
)

func (c counter) Inc(by int64)         { c.series.Add(float64(by)) }
func (g gauge) Update(value float64)   { g.series.Set(value) }
func (t timer) Record(d time.Duration) { t.series.Observe(d.Seconds()) }

type seriesKey struct {
	name string
	tags tags
}

// instruments is a collector of the series that the SDK has asked for.
type instruments struct {
	mu     sync.Mutex
	series map[seriesKey]prometheus.Collector
}

// instrument returns a series, creating it at first use. Past maxSeries a new one is not collected.
func instrument[T prometheus.Collector](all *instruments, key seriesKey, create func(prometheus.Opts) T) T {
	all.mu.Lock()
	defer all.mu.Unlock()
	if known, ok := all.series[key].(T); ok {
		return known
	}
	labels := prometheus.Labels{}
	for i, value := range key.tags {
		if value != "" {
			labels[keptTags[i]] = value
		}
	}
	created := create(prometheus.Opts{Name: key.name, Help: "From the Temporal SDK.", ConstLabels: labels})
	if len(all.series) < maxSeries {
		all.series[key] = created
	}
	return created
}

// Describe names nothing, which lets the series of one metric differ in their labels.
func (*instruments) Describe(chan<- *prometheus.Desc) {}

func (all *instruments) Collect(metrics chan<- prometheus.Metric) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, series := range all.series {
		series.Collect(metrics)
	}
}
