package cli

import (
	"crypto/rand"
	"encoding/json"
	"path/filepath"
	"strings"
	"time"

	"deckd/bench/lab"
	"deckd/bench/payload"
)

// A million input tokens of priced cost $3.
const priced, unpriced = "claude-sonnet-4-6", "acme-coder"

// transcript writes one of Claude Code's, with each record a second after the last.
type transcript struct {
	id, cwd string
	at      time.Time
	lines   strings.Builder
}

func (t *transcript) add(record payload.Fields) *transcript {
	t.at = t.at.Add(time.Second)
	record["sessionId"], record["cwd"], record["timestamp"], record["uuid"] = t.id, t.cwd, t.at, rand.Text()
	_ = json.NewEncoder(&t.lines).Encode(record) // Plain values always encode.
	return t
}

func (t *transcript) prompt(text string) *transcript {
	return t.add(payload.Fields{"type": "user", "message": payload.Fields{"content": text}})
}

func (t *transcript) reply(text, model string, inputTokens int) *transcript {
	return t.add(payload.Fields{"type": "assistant", "message": payload.Fields{
		"id": "msg_" + rand.Text(), "model": model, "content": []payload.Fields{{"type": "text", "text": text}},
		"usage": payload.Fields{"input_tokens": inputTokens, "output_tokens": 0},
	}})
}

func (t *transcript) title(title string) *transcript {
	return t.add(payload.Fields{"type": "custom-title", "customTitle": title})
}

func (t *transcript) save(l *lab.Lab) {
	l.Write(filepath.Join(l.ClaudeDir, "projects", "work", t.id+".jsonl"), t.lines.String())
}

var lateInAugust = time.Date(2026, 8, 30, 23, 30, 0, 0, time.UTC)
