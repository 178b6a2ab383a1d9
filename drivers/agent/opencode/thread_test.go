package opencode

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
)

const finished = `,"time":{"completed":1}`

func tell(blocks []deck.Block) (lines []string) {
	for _, b := range blocks {
		line := fmt.Sprint(b.Kind, " ", b.Text, " ", b.Tool.Result, " ", b.Tool.Command, " ", b.Tool.Output, strings.Repeat(" media", len(b.Media)))
		if b.Open {
			line += " open"
		}
		lines = append(lines, strings.Join(strings.Fields(line), " "))
	}
	return lines
}

func (s *store) thread(session string, limit int) (blocks []deck.Block) {
	for before := ""; ; {
		page, err := (&chatter{archive: s.archive}).Read(context.Background(), deck.Past{Session: session}, before, limit)
		s.must(err)
		if blocks, before = append(page.Blocks, blocks...), page.Before; before == "" {
			return blocks
		}
	}
}

func (s *store) cut(session, block string) (next string, err error) {
	_, err = s.conversation(context.Background(), session, func(t *storedThread) (err error) {
		next, err = t.afterExchange(context.Background(), block)
		return err
	})
	return next, err
}

func TestAThreadIsReadInPagesAndCutForForks(t *testing.T) {
	s := newStore(t)
	s.exec(`ALTER TABLE session ADD revert TEXT`)
	s.exec(`INSERT INTO session (id, directory) VALUES ('ses_1', '/srv/app')`)
	const id = "ses_1"
	first := s.message(id, "user", `,"summary":{"diffs":[]}`, text("Fix it."), `{"type":"text","synthetic":true,"text":"The file holds"}`,
		`{"type":"file","mime":"image/png","url":"data:image/png;base64,AAAA"}`, `{"type":"file","mime":"image/png","url":"file:///etc/a.png"}`)
	reply := s.message(id, "assistant", finished, `{"type":"step-start"}`, `{"type":"reasoning","text":"Hm."}`, text("\n"), `{"type":"tex`, `{"type":"hologram"}`,
		`{"type":"tool","tool":"bash","state":{"status":"completed","input":{"command":"make"},"output":"no rule","metadata":{"exit":2}}}`,
		`{"type":"tool","tool":"bash","state":{"status":"error","input":{"command":"rm a"},"error":"The user rejected it"}}`,
		`{"type":"tool","tool":"mcp_shot","state":{"status":"completed","input":{},"metadata":{"diff":7},"attachments":[{"mime":"image/png","url":"data:image/png;base64,AAAA"}]}}`)
	s.message(id, "user", "", `{"type":"compaction","auto":true}`)
	s.message(id, "assistant", `,"summary":true`+finished, text("So far"))
	s.message(id, "user", "", `{"type":"text","synthetic":true,"text":"Continue"}`)
	s.message(id, "assistant", `,"torn`)
	s.message(id, "assistant", finished, text("Fixed."))
	second := s.message(id, "user", "", `{"type":"text","text":"","synthetic":true,"metadata":{"deckdCommand":"/review a"}}`, text("You are a reviewer"))
	s.message(id, "assistant", `,"error":{"name":"MessageAbortedError"}`+finished)
	third := s.message(id, "user", "", text("Again."))
	s.message(id, "assistant", "", `{"type":"tool","tool":"bash","state":{"status":"running","input":{"command":"ls"},"metadata":{"output":"a"}}}`)

	want := []string{
		"user Fix it. media", "thinking Hm.", "tool failed make no rule", "tool not_run rm a The user rejected it", "tool succeeded media",
		"notice The conversation was compacted.", "reply Fixed.", "user /review a", "notice " + deck.StoppedNotice, "user Again.", "tool ls a open",
	}
	for limit := range len(want) + 2 {
		s.same(fmt.Sprint("in pages of ", limit), tell(s.thread(id, limit)), want)
	}
	s.same("a session without a store", s.thread("ses_2", 10), []deck.Block(nil))
	_, err := (&chatter{archive: s.archive}).Read(t.Context(), deck.Past{Session: id}, "../opencode.db", 10)
	s.same("a bad cursor", deck.CodeOf(err), deck.Invalid)
	_, err = s.cut(id, reply)
	s.same("a fork at a reply", deck.CodeOf(err), deck.NotFound)
	wantCuts := func(cuts map[string]string) {
		for block, want := range cuts {
			next, err := s.cut(id, block)
			s.must(err)
			s.same("the cut after "+block, next, want)
		}
	}
	wantCuts(map[string]string{first: second, second: third, third: "", "": ""})

	s.exec(`UPDATE session SET revert = json_object('messageID', ?)`, second)
	s.same("after an undo", tell(s.thread(id, 3)), want[:7])
	wantCuts(map[string]string{first: second, "": second})
}

func TestAFailureGivesItsFixAndNoKey(t *testing.T) {
	const key = "sk-proj-abc123"
	at := time.Unix(1_750_000_000, 0)
	for status, want := range map[int]string{401: "opencode auth login", 429: "resets at " + clock(at.Add(time.Hour)), 403: "HTTP 403: no [hidden]."} {
		f := fault{Name: "APIError"}
		f.Data.StatusCode, f.Data.Message, f.Data.ResponseHeaders.RetryAfter = status, "no "+key+"\n    at run (a.js:1)", "3600"
		if told := f.explain(at); !strings.Contains(told, want) || strings.Contains(told, key) {
			t.Errorf("%d is told as %q, want %q", status, told, want)
		}
	}
}

func BenchmarkTheNewestPageOfALongThread(b *testing.B) {
	s := newStore(b)
	s.exec(`CREATE INDEX by_time ON message (session_id, time_created, id); CREATE INDEX by_message ON part (message_id, id)`)
	id := s.session(nil)
	for range 5000 {
		s.message(id, "user", "", text("Go on."))
		s.message(id, "assistant", finished+","+billed, `{"type":"step-start"}`, text(strings.Repeat("word ", 200)), `{"type":"step-finish"}`)
	}
	for b.Loop() {
		page, err := (&chatter{archive: s.archive}).Read(b.Context(), deck.Past{Session: id}, "", 100)
		s.must(err)
		s.same("blocks", len(page.Blocks), 100)
	}
}
