package opencode

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"deckd/actors/deck"
)

type shown struct {
	deck.ChatSink
	blocks []deck.Block
}

func (s *shown) Put(block deck.Block) {
	if i := slices.IndexFunc(s.blocks, func(b deck.Block) bool { return b.ID == block.ID }); i >= 0 {
		s.blocks[i] = block
	} else {
		s.blocks = append(s.blocks, block)
	}
}

func (s *shown) Append(id, text string) {
	s.blocks[slices.IndexFunc(s.blocks, func(b deck.Block) bool { return b.ID == id })].Text += text
}

func newFeed() (f *feed, sink *shown, event func(kind, fields string)) {
	sink = new(shown)
	f = &feed{sink: sink, session: "ses_1", open: map[string]*openBlock{}}
	return f, sink, func(kind, fields string) {
		f.take(fmt.Appendf(nil, `{"type":%q,"properties":{"sessionID":"ses_1",%s}}`, kind, fields))
	}
}

func TestAFeedKeepsToItsTurn(t *testing.T) {
	f, sink, event := newFeed()
	taken, _ := f.expect(false)
	event("session.error", `"error":{"name":"UnknownError","data":{"message":"Agent not found"}}`)
	event("session.error", `"error":{"name":"UnknownError","data":{"message":"Its stack"}}`)
	if err := taken(t.Context()); deck.CodeOf(err) != deck.Conflict {
		t.Errorf("a refused prompt gives %v", err)
	}
	event("session.status", `"status":{"type":"busy"}`)
	event("message.updated", `"info":{"id":"msg_2","role":"assistant"}`)
	event("message.part.updated", `"part":{"id":"pruned","messageID":"msg_1","type":"tool"}`)
	for _, id := range []string{"blank", "cut"} {
		event("message.part.updated", `"part":{"id":"`+id+`","messageID":"msg_2","type":"text"}`)
		event("message.part.delta", `"partID":"`+id+`","field":"text","delta":"\n"`)
	}
	event("message.part.delta", `"partID":"cut","field":"text","delta":"Half"`)
	_, whileBusy := f.expect(false)
	event("session.status", `"status":{"type":"idle"}`)
	event("message.updated", `"info":{"id":"msg_2","role":"assistant","time":{"completed":1}}`)
	event("session.status", `"status":{"type":"idle"}`)
	_, afterwards := f.expect(false)
	if told := tell(sink.blocks); !slices.Equal(told, []string{"error Agent not found.", "reply Half"}) || whileBusy || !afterwards {
		t.Errorf("it tells %q, and is ready while busy: %t, and afterwards: %t", told, whileBusy, afterwards)
	}
}

func TestAResponseShowsWholeWhenItsFirstEventHoldsItsEnd(t *testing.T) {
	const refused, stopped = `{"name":"UnknownError","data":{"message":"Refused"}}`, `{"name":"MessageAbortedError"}`
	for name, turn := range map[string]struct {
		summary bool
		failure string
		want    []string
	}{
		"a reply":      {want: []string{"reply Half"}},
		"a compaction": {summary: true, want: []string{"notice The conversation was compacted."}},
		"a failure":    {failure: refused, want: []string{"reply Half", "error Refused."}},
		"a stop":       {failure: stopped, want: []string{"reply Half", "notice " + deck.StoppedNotice}},
	} {
		response := fmt.Sprintf(`"info":{"id":"msg_2","role":"assistant","summary":%t,`, turn.summary)
		begun, ended := response+`"time":{"created":5}}`, response+`"time":{"created":5,"completed":6},"error":`+cmp.Or(turn.failure, "null")+`}`
		for _, first := range []string{begun, ended} {
			f, sink, event := newFeed()
			event("session.status", `"status":{"type":"busy"}`)
			event("message.updated", first)
			event("message.updated", `"info":{"id":"msg_1","role":"assistant","time":{"created":1,"completed":2}}`)
			event("message.part.updated", `"part":{"id":"p","messageID":"msg_2","type":"text"}`)
			event("message.part.delta", `"partID":"p","field":"text","delta":"Half"`)
			if turn.failure != "" {
				event("session.error", `"error":`+turn.failure)
				event("session.status", `"status":{"type":"idle"}`)
			}
			_, early := f.expect(false)
			event("message.updated", ended)
			event("session.status", `"status":{"type":"idle"}`)
			_, afterwards := f.expect(false)
			if told := tell(sink.blocks); !slices.Equal(told, turn.want) || early || !afterwards {
				t.Errorf("%s that begins with %s tells %q, and is ready before its end: %t, and afterwards: %t", name, first, told, early, afterwards)
			}
		}
	}
}
