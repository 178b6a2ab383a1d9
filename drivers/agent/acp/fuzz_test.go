package acp

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/coder/acp-go-sdk"

	"deckd/drivers/agent/chattest"
)

func FuzzATurnLeavesNoBlockOpen(f *testing.F) {
	f.Add(`{"sessionUpdate":"agent_thought_chunk","content":{"type":"text","text":"a"}}
{"sessionUpdate":"agent_message_chunk","messageId":"m","content":{"type":"text","text":"b"}}`)
	f.Add(`{"sessionUpdate":"tool_call","toolCallId":"c","title":"ls","kind":"execute","status":"in_progress","rawInput":{"command":"ls"}}
{"sessionUpdate":"tool_call_update","toolCallId":"e","kind":"edit","status":"completed","content":[{"type":"diff","path":"/a","oldText":"a","newText":"b"}]}`)
	f.Add(`{"sessionUpdate":"plan","entries":[{"content":"a","priority":"low","status":"in_progress"}]}
{"sessionUpdate":"config_option_update","configOptions":[{"type":"select","id":"m","name":"m","category":"model","currentValue":"a","options":[{"value":"a","name":"a"}]}]}
{"sessionUpdate":"usage_update","used":1,"size":2,"cost":{"amount":1,"currency":"USD"}}`)
	f.Fuzz(func(t *testing.T, lines string) {
		sink := chattest.NewSink(t)
		c := &chat{chatter: new(Chatter), announced: make(chan struct{}, 1)}
		c.thread = thread{sink: sink, kept: &threadCopy{path: filepath.Join(t.TempDir(), "copy.jsonl")}, calls: map[sdk.ToolCallId]*toolCall{}}
		for line := range strings.Lines(lines) {
			if update := new(sdk.SessionUpdate); json.Unmarshal([]byte(line), update) == nil {
				c.take(update)
			}
		}
		if c.thread.settle(); c.thread.failure != nil {
			t.Error(c.thread.failure)
		}
		sink.WantNoneOpen()
	})
}
