package deck

import "time"

// Machine is where sessions run: this deckd, or one that relays to it.
type Machine struct {
	ID        string    `json:"id" doc:"Random, and the same for as long as its store."`
	Name      string    `json:"name" doc:"As sessions have it. That of a worker is its token's."`
	Local     bool      `json:"local,omitempty" doc:"It is this deckd."`
	Reachable bool      `json:"reachable"`
	LastSeen  time.Time `json:"last_seen,omitzero" doc:"When it last connected or went away."`
	Version   string    `json:"version"`
	Allow     Scope     `json:"allow" doc:"The most that it lets this hub do."`
	Sessions  int       `json:"sessions" doc:"Live ones."`
	Device    string    `json:"device,omitempty" doc:"The id of its token."`
	// SkewMillis is added to the hub's clock to give the machine's.
	SkewMillis int64 `json:"skew_millis,omitempty" doc:"How far its clock is ahead, if that is over two seconds. The board corrects for it."`
}

// RelayTerms are what a worker lets its hub do and see.
type RelayTerms struct {
	URL      string   `json:"url"`
	Allow    Scope    `json:"allow,omitempty" doc:"view, answer or act; answer by default."`
	Projects []string `json:"projects,omitempty" doc:"The paths of those that it shares; all by default."`
	Pin      string   `json:"pin,omitempty" doc:"The SHA-256 fingerprint of the hub's certificate or CA, in place of the system's roots."`
}

// NewRelay makes this deckd a worker.
type NewRelay struct {
	RelayTerms
	Token string `json:"token" doc:"Of scope relay. It is never shown again."`
}

// RelayStatus says how this deckd stands with its hub.
type RelayStatus struct {
	RelayTerms
	Set       bool        `json:"set" doc:"It has a hub."`
	Connected bool        `json:"connected"`
	Since     time.Time   `json:"since,omitzero" doc:"When it connected, or lost the link."`
	Machine   string      `json:"machine,omitempty" doc:"Its name on the hub."`
	Hub       string      `json:"hub,omitempty" doc:"The hub's own machine's name."`
	Behind    int64       `json:"behind" doc:"At most this many events are yet to be stored there."`
	Alerts    []AlertKind `json:"alerts,omitempty" doc:"The kinds for which the hub has a channel. It tells those in this machine's place."`
	Refused   bool        `json:"refused,omitempty" doc:"The hub, or its certificate, has said no, which only a person can change."`
	Error     string      `json:"error,omitempty" doc:"Why it is not connected."`
}
