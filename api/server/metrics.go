package server

import (
	"sync/atomic"

	"github.com/gofiber/fiber/v2"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/common/expfmt"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/actors/health"
	"deckd/api/ops"
)

// traffic is what only the server can count.
type traffic struct{ streams, toWorkers, toLeader atomic.Int64 }

func (r *run) routeMetrics() {
	r.register(ops.Metrics.Spec, func(c *fiber.Ctx, _ access.Grant) error {
		registry := prometheus.NewRegistry()
		registry.MustRegister(r.measure())
		// The default one has the process's and the Go runtime's.
		families, err := prometheus.Gatherers{registry, prometheus.DefaultGatherer}.Gather()
		for i := 0; err == nil && i < len(families); i++ {
			_, err = expfmt.MetricFamilyToText(c, families[i])
		}
		c.Set(fiber.HeaderContentType, string(expfmt.FmtText))
		return err
	})
	r.app.Get("/metrics", func(c *fiber.Ctx) error {
		c.Path(ops.Metrics.Path)
		return c.RestartRouting()
	})
}

// scrape is the metrics of one moment. Nothing is kept between two.
type scrape []prometheus.Metric

func (scrape) Describe(chan<- *prometheus.Desc) {}

func (s scrape) Collect(into chan<- prometheus.Metric) {
	for _, metric := range s {
		into <- metric
	}
}

func (r *run) measure() (s scrape) {
	gauge := func(name, help string, labels prometheus.Labels, value int) {
		s = append(s, prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), prometheus.GaugeValue, float64(value)))
	}
	counter := func(name, help string, labels prometheus.Labels, value float64) {
		s = append(s, prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), prometheus.CounterValue, value))
	}
	census := r.Board.Census()
	for _, state := range deck.Idle.Values() {
		if state != deck.Ended {
			gauge("deckd_sessions", "Live sessions of all machines.", prometheus.Labels{"state": string(state)}, census.Sessions[state])
		}
	}
	gauge("deckd_open_requests", "Requests that wait for an answer, on all machines.", nil, census.Requests)
	for link, count := range r.Hub.Links() {
		gauge("deckd_machines", "Workers, by where their link is.", prometheus.Labels{"link": link}, count)
	}
	for source, meter := range map[string]*health.Meter{"own": &r.Journal.Meter, "relayed": &r.Hub.Meter} {
		labels := prometheus.Labels{"source": source}
		commits, within := meter.Read()
		counter("deckd_events_committed_total", "Events that this process has committed, repeats included.", labels, float64(commits.Events))
		counter("deckd_commit_failures_total", "Commits that the store has refused.", labels, float64(commits.Failures))
		times := prometheus.NewDesc("deckd_commit_duration_seconds", "How long a commit takes.", nil, labels)
		s = append(s, prometheus.MustNewConstHistogram(times, commits.Count, commits.Seconds, within))
	}
	gauge("deckd_stream_clients", "Clients of this replica's stream.", nil, int(r.traffic.streams.Load()))
	for to, calls := range map[string]*atomic.Int64{"worker": &r.traffic.toWorkers, "leader": &r.traffic.toLeader} {
		counter("deckd_forwarded_calls_total", "Calls that were for a worker or the leader.", prometheus.Labels{"to": to}, float64(calls.Load()))
	}
	leads, peers := 1, 0
	if r.follows() {
		leads = 0
	}
	if r.Mesh != nil {
		peers = r.Mesh.Peers()
	}
	gauge("deckd_leader", "1 unless this replica follows another.", nil, leads)
	gauge("deckd_peers", "Other replicas that this one is in touch with.", nil, peers)
	return s
}
