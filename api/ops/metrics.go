package ops

import "deckd/actors/deck"

// The operations for a load balancer and a monitor.
var (
	Ready = declare[None, deck.Health](Spec{
		Name: "ready", Route: "GET /v1/ready", Agent: true,
		Doc: "Say that this replica can serve, or with 503 why not.",
	})
	Metrics = declare[None, Download](Spec{
		Name: "metrics", Route: "GET /v1/metrics", Scope: deck.ScopeView, Agent: true,
		Doc: "Give this replica's metrics in Prometheus's text format. /metrics does the same.",
	})
)
