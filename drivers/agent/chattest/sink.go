// Package chattest takes a chat's blocks as its actor does, for the tests of drivers.
package chattest

import (
	"testing"

	"deckd/actors/deck"
)

// Sink fails a test when text is added to a block that was never shown.
type Sink struct {
	deck.ChatSink
	t    testing.TB
	open map[string]bool // of each block that was shown
}

// NewSink returns one that has no blocks.
func NewSink(t testing.TB) *Sink { return &Sink{t: t, open: map[string]bool{}} }

// Put implements deck.ChatSink.
func (s *Sink) Put(block deck.Block) { s.open[block.ID] = block.Open }

// Append implements deck.ChatSink.
func (s *Sink) Append(id, _ string) {
	if _, shown := s.open[id]; !shown {
		s.t.Errorf("text is added to %q before it shows", id)
	}
}

// WantNoneOpen holds once a turn has ended.
func (s *Sink) WantNoneOpen() {
	s.t.Helper()
	for id, open := range s.open {
		if open {
			s.t.Errorf("%q is still open after its turn", id)
		}
	}
}
