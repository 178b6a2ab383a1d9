package codex

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
)

// tokenUsage is as OpenAI counts: the input includes both kinds of cached tokens, and the output includes reasoning.
type tokenUsage struct {
	Input   int64 `json:"input_tokens"`
	Read    int64 `json:"cached_input_tokens"`
	Written int64 `json:"cache_write_input_tokens"`
	Output  int64 `json:"output_tokens"`
	Total   int   `json:"total_tokens"`
}

func (u tokenUsage) tokens() deck.Tokens {
	return deck.Tokens{Input: max(u.Input-u.Read-u.Written, 0), Output: u.Output, CacheWrite: u.Written, CacheRead: u.Read}
}

// counters are what a token_count event holds: the thread's running total, and what last added to it.
type counters struct {
	Sum    tokenUsage `json:"total_token_usage"`
	Last   tokenUsage `json:"last_token_usage"`
	Window int        `json:"model_context_window"`
}

// billing is what the usage pass carries from line to line.
//
// Current releases write a token_usage_record for each response. Older ones wrote only counters, which repeat,
// can start again on a resume, and are copied into a fork under new times. One file can hold both kinds.
type billing struct {
	owner
	Model string `json:"model,omitempty"`
	Tier  string `json:"tier,omitempty"`

	// Scope tells equal counters of different responses apart, and is the same in a copy:
	// the turn, or before turns had ids the first thread in a line of forks.
	Scope string `json:"scope,omitempty"`
	// Base is the rollout that a fork continues without copying it, until the fork's first counter.
	Base     string     `json:"base,omitempty"`
	Sum      tokenUsage `json:"sum,omitzero"`
	Recorded tokenUsage `json:"recorded,omitzero"`  // the last record's, until its counter comes
	Itemised bool       `json:"itemised,omitempty"` // the turn has a record
}

var (
	billingWords = []string{"token_count", "token_usage_record", "turn_context", turnStarted, "thread_settings_applied", "session_meta"}
	bulkWords    = []string{`"type":"response_item"`, `"type":"item_completed"`, `"type":"world_state"`}
)

func mayBill(line []byte) bool {
	const envelope = 128 // Codex writes a record's types first, so the bulk of a file need not even be searched.
	holds := func(text []byte, words []string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return jsonl.Holds(text, word) })
	}
	return !holds(line[:min(len(line), envelope)], bulkWords) && holds(line, billingWords)
}

func (f *archived) count(ctx context.Context, b *billing, line []byte) error {
	if !mayBill(line) {
		return nil
	}
	r, first, err := f.parse(&b.owner, line)
	if err != nil {
		return err
	}
	p := &r.Payload
	bill := func(id string, used tokenUsage) {
		if !b.Inherits && used.tokens().Sum() > 0 {
			f.Count(deck.Response{ID: id, Session: b.Session, At: r.At, Model: cmp.Or(p.Model, b.Model), Tokens: used.tokens(), Tier: b.Tier})
		}
	}
	switch r.kind() {
	case "session_meta":
		if first {
			b.Base = p.Base.Thread
		}
		if first || p.ID != b.Thread {
			b.Scope = cmp.Or(p.ForkedFrom, p.ID)
		}
	case turnStarted:
		if b.Itemised = false; len(p.Turn) == threadIDLength {
			b.Scope = p.Turn
		}
	case "turn_context":
		b.Model = cmp.Or(p.Model, b.Model)
	case "thread_settings_applied":
		if b.Model, b.Tier = cmp.Or(p.Settings.Model, b.Model), p.Settings.Tier; b.Tier == "default" || b.Tier == "auto" {
			b.Tier = ""
		}
	case "token_usage_record":
		b.Recorded, b.Itemised = p.Usage, true
		// Gateways and local servers make up response ids that repeat.
		bill(fmt.Sprint(p.Turn, " ", p.Response, " ", p.ThreadUsage.Total), p.Usage)
	case "token_count":
		if !b.Inherits {
			p.Limits.tell(f.limits, r.At)
		}
		if f.isNews(ctx, b, p.Info) {
			bill(fmt.Sprint(cmp.Or(b.Scope, b.Thread), " ", p.Info.Sum, p.Info.Last), p.Info.Last)
		}
	}
	return nil
}

// isNews reports whether counters are the only word of a response.
func (f *archived) isNews(ctx context.Context, b *billing, now counters) bool {
	if now.Sum == b.Sum || now.Sum == (tokenUsage{}) {
		return false
	}
	recorded, base := b.Itemised || now.Last == b.Recorded, b.Base
	b.Sum, b.Recorded, b.Base = now.Sum, tokenUsage{}, ""
	return !recorded && !f.home.hasCounted(ctx, base, now.Sum)
}

// hasCounted reports whether a rollout, or one that it continues, has reached a total. A fork's first counter can be a mere repeat of that.
func (h home) hasCounted(ctx context.Context, rollout string, sum tokenUsage) (found bool) {
	for i := 0; i < maxAncestors && rollout != "" && !found; i++ {
		scan := deck.Scan{Transcript: deck.Transcript{Name: h.findAnywhere(rollout)}, Sink: deafSink{}}
		rollout = ""
		_ = jsonl.Read(ctx, &scan, func(_ *struct{}, line []byte) error { // What cannot be read has counted nothing.
			var r record
			if mayBill(line) && jsonl.Decode(line, &r) == nil {
				rollout, found = cmp.Or(rollout, r.Payload.Base.Thread), found || r.Payload.Info.Sum == sum
			}
			return nil
		})
	}
	return found
}

// deafSink is for a scan that only looks something up.
type deafSink struct{ deck.Sink }

func (deafSink) Advance(int64) {}
