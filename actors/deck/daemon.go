package deck

import "time"

// Health is the one answer that needs no credential.
type Health struct {
	Status string `json:"status"`
}

// Status describes the running daemon.
type Status struct {
	Version    string    `json:"version"`
	PID        int       `json:"pid"`
	StartedAt  time.Time `json:"started_at"`
	Executable string    `json:"executable"`
	Outdated   bool      `json:"outdated" doc:"The executable on disk has changed since deckd started."`
	URL        string    `json:"url"`
	Store      string    `json:"store" doc:"sqlite or postgres."`
	Machine    string    `json:"machine"`
	Loopback   bool      `json:"loopback" doc:"deckd sends nothing onto any network."`
	Local      bool      `json:"local" doc:"Device drivers are off."`
	Sessions   int       `json:"sessions"`
	Requests   int       `json:"requests"`
	Simulating bool      `json:"simulating"`
	Problems   []Problem `json:"problems"`
}

// Problem is something that went wrong in this run. It holds no text of a user or an agent.
type Problem struct {
	Code    string    `json:"code"`
	Warning bool      `json:"warning" doc:"deckd works, but skipped something."`
	Message string    `json:"message"`
	Fix     string    `json:"fix"`
	Count   int       `json:"count"`
	LastAt  time.Time `json:"last_at"`
}

// Node is a supervisor, service or actor in the supervision tree.
type Node struct {
	Name      string `json:"name"`
	Kind      string `json:"kind" doc:"supervisor, service or actor."`
	State     string `json:"state" doc:"running, restarting or stopped."`
	Restarts  int    `json:"restarts"`
	LastError string `json:"last_error,omitempty"`
	Children  []Node `json:"children,omitempty"`
}
