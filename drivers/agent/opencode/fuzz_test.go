package opencode

import (
	"fmt"
	"strings"
	"testing"

	"deckd/actors/deck"
)

// orderly fails a test when text is added to a block that was never shown.
type orderly struct {
	deck.ChatSink
	t     *testing.T
	known map[string]bool
}

func (o orderly) Put(block deck.Block) { o.known[block.ID] = true }

func (o orderly) Append(id, _ string) {
	if !o.known[id] {
		o.t.Errorf("text is added to %q before it shows", id)
	}
}

func FuzzAFeedShowsABlockBeforeItGrows(f *testing.F) {
	event := func(kind, fields string) string {
		return fmt.Sprintf("data: {\"type\":%q,\"properties\":{%s}}\n", kind, fields)
	}
	start := event("session.status", `"status":{"type":"busy"}`) + event("message.updated", `"info":{"id":"m","role":"assistant"}`)
	f.Add(start + event("message.part.updated", `"part":{"id":"p","messageID":"m","type":"text"}`) + event("message.part.delta", `"partID":"p","field":"text","delta":"a"`))
	f.Add(start + event("message.part.updated", `"part":{"id":"p","messageID":"m","type":"tool","tool":"edit","state":{"status":"completed","input":{"filePath":"a"},"output":"b"}}`))
	f.Add(event("session.error", `"error":{"name":"APIError","data":{"statusCode":429,"message":"a"}}`))
	f.Fuzz(func(t *testing.T, events string) {
		c := chat{feed: &feed{sink: orderly{t: t, known: map[string]bool{}}, open: map[string]*openBlock{}}}
		c.follow(strings.NewReader(events))
	})
}
