package codex

import (
	"encoding/json"
	"strings"
	"testing"

	"deckd/drivers/agent/chattest"
	"deckd/drivers/agent/codex/appserver"
)

func FuzzATurnLeavesNoBlockOpen(f *testing.F) {
	f.Add(`{"method":"item/agentMessage/delta","params":{"itemId":"m","delta":"a"}}
{"method":"item/completed","params":{"item":{"id":"m","type":"agentMessage","text":"a"}}}`)
	f.Add(`{"method":"item/started","params":{"item":{"id":"c","type":"commandExecution","command":"sh -c ls","status":"inProgress"}}}
{"method":"item/completed","params":{"item":{"id":"e","type":"fileChange","status":"completed","changes":[{"path":"a","kind":{"type":"update"},"diff":"-a\n+b"}]}}}`)
	f.Add(`{"method":"turn/completed","params":{"turn":{"id":"t","status":"failed","error":{"message":"a"}}}}`)
	f.Fuzz(func(t *testing.T, lines string) {
		sink := chattest.NewSink(t)
		chat := &feed{sink: sink, open: map[string]*openBlock{}}
		chat.thread.Store(new(""))
		for line := range strings.Lines(lines + "\n" + `{"method":"turn/completed","params":{"turn":{"status":"completed"}}}`) {
			if message := new(appserver.Message); json.Unmarshal([]byte(line), message) == nil {
				chat.take(*message)
			}
		}
		sink.WantNoneOpen()
	})
}
