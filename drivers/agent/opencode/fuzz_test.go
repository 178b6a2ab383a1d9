package opencode

import (
	"fmt"
	"strings"
	"testing"

	"deckd/drivers/agent/archivetest"
	"deckd/drivers/agent/chattest"
)

func FuzzAFeedShowsABlockBeforeItGrows(f *testing.F) {
	event := func(kind, fields string) string {
		return fmt.Sprintf("data: {\"type\":%q,\"properties\":{%s}}\n", kind, fields)
	}
	start := event("session.status", `"status":{"type":"busy"}`) + event("message.updated", `"info":{"id":"m","role":"assistant"}`)
	f.Add(start + event("message.part.updated", `"part":{"id":"p","messageID":"m","type":"text"}`) + event("message.part.delta", `"partID":"p","field":"text","delta":"a"`))
	f.Add(start + event("message.part.updated", `"part":{"id":"p","messageID":"m","type":"tool","tool":"edit","state":{"status":"completed","input":{"filePath":"a"},"output":"b"}}`))
	f.Add(event("session.error", `"error":{"name":"APIError","data":{"statusCode":429,"message":"a"}}`))
	f.Fuzz(func(t *testing.T, events string) {
		c := chat{feed: &feed{sink: chattest.NewSink(t), open: map[string]*openBlock{}}}
		c.follow(strings.NewReader(events))
	})
}

func FuzzAnyRowSparesTheOthers(f *testing.F) {
	f.Add(`{"role":"assistant","time":{"created":1},`+billed+`}`, `{"type":"tool","tool":"read","state":{"status":"completed","input":{"filePath":"/srv/app/a.go"}}}`)
	f.Add(`{"role":"user"}`, text("a"))
	f.Fuzz(func(t *testing.T, message, part string) {
		s := newStore(t)
		sound, other := s.session(nil), s.session(nil)
		s.message(sound, "assistant", ","+billed, text("Found."))
		s.exec(`UPDATE message SET data = ? WHERE id = ?`, message, s.message(other, "user", "", part))
		s.sweep()
		s.same("the story", s.index.Story(sound), []string{"agent: Found."})
		s.same("the usage", s.index.Sums(archivetest.BySession)[sound], times(1))
	})
}
