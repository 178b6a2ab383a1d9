package opencode

import (
	"strings"
	"testing"

	"deckd/actors/deck"
)

type ignored struct{ deck.ChatSink }

func (ignored) Put(deck.Block) {}

// A chat replaces a process that fails a ping.
func TestAServerWhoseLoginIsRefusedIsSpent(t *testing.T) {
	c := &chat{feed: &feed{sink: ignored{}, session: "ses_1"}}
	c.feed.take([]byte(`{"id":"evt_1","type":"session.error","properties":{"sessionID":"ses_1","error":{"name":"APIError","data":{"statusCode":401}}}}`))
	if err := c.Ping(t.Context()); err == nil || !strings.Contains(err.Error(), "login") {
		t.Errorf("its ping gives %v", err)
	}
}
