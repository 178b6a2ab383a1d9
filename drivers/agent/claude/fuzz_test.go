package claude

import (
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/drivers/agent/chattest"
	"deckd/drivers/agent/jsonl"
)

func FuzzATurnLeavesNoBlockOpen(f *testing.F) {
	const streamed = `{"type":"stream_event","event":{"type":"message_start","message":{"id":"m"}}}
{"type":"stream_event","event":{"type":"content_block_delta","index":0,"delta":{"text":"a"}}}
`
	f.Add(streamed + `{"type":"assistant","uuid":"u","message":{"id":"m","content":[{"type":"text","text":"a"}]}}`)
	f.Add(streamed + `{"type":"assistant","uuid":"u","message":{"id":"m","content":[{"type":"tool_use","id":"c","name":"Bash","input":{"command":"ls"}}]}}
{"type":"user","uuid":"v","tool_use_result":{"stdout":"b"},"message":{"content":[{"type":"tool_result","tool_use_id":"c","content":"b"}]}}`)
	f.Add(`{"type":"result","uuid":"w","is_error":true,"errors":["a"],"terminal_reason":"aborted"}`)
	f.Fuzz(func(t *testing.T, lines string) {
		sink := chattest.NewSink(t)
		thread := liveThread{sink: sink, calls: map[string]deck.Block{}}
		for line := range strings.Lines(lines + "\n" + `{"type":"result","subtype":"success"}`) {
			switch said := new(frame); {
			case jsonl.Tolerant([]byte(line), said) != nil:
			case said.Type == "stream_event":
				thread.stream(said)
			default:
				thread.take(said)
			}
		}
		sink.WantNoneOpen()
	})
}
