package wire

import "deckd/actors/deck"

// Figures are usage and episodes. A worker sends them on streams that it opens besides the feed, and waits for a Held after each.
type Figures struct {
	// List asks what the hub holds.
	List     bool                        `json:"list,omitempty"`
	Usage    []Figure[deck.SessionUsage] `json:"usage,omitempty"`
	Episodes []Figure[deck.Episode]      `json:"episodes,omitempty"`
}

// Figure replaces the one with its key, which is a session's or an episode's id. Without a value it removes that.
type Figure[T any] struct {
	Key string `json:"key"`
	// Digest means nothing to the hub, which only gives it back.
	Digest int64 `json:"digest,omitempty"`
	Value  *T    `json:"value,omitempty"`
}

// Held says that Figures are stored. If they asked for it, it has all of the machine's digests by key.
type Held struct {
	Error    string           `json:"error,omitempty"`
	Usage    map[string]int64 `json:"usage,omitempty"`
	Episodes map[string]int64 `json:"episodes,omitempty"`
}
