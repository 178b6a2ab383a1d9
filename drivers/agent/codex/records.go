package codex

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zstd"

	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/watch"
)

// record is one line of a rollout.
type record struct {
	At      time.Time `json:"timestamp"`
	Type    string
	Payload recordPayload
}

type recordPayload struct {
	Type string
	Turn string `json:"turn_id"`

	Cwd, Model, Effort string
	Version            string                `json:"cli_version"`
	Parent             string                `json:"parent_thread_id"`
	Source             json.RawMessage       // a word, or an object for a subagent
	Approvals          string                `json:"approval_policy"`
	Sandbox            struct{ Type string } `json:"sandbox_policy"`
	Collaboration      string                `json:"collaboration_mode_kind"`

	Reply string `json:"last_agent_message"`
	Error struct{ Message string }
	Info  counters

	ID          string
	Session     string `json:"session_id"`
	ForkedFrom  string `json:"forked_from_id"`
	HistoryMode string `json:"history_mode"`
	Git         struct{ Branch string }
	Base        struct {
		Thread  string `json:"thread_id"`
		Ordinal int64  `json:"end_ordinal_exclusive"`
		Offset  int64  `json:"end_byte_offset"`
	} `json:"history_base"`
	Settings struct {
		Model string
		Tier  string `json:"service_tier"`
	} `json:"thread_settings"`
	Response    string `json:"response_id"`
	Usage       tokenUsage
	ThreadUsage tokenUsage `json:"thread_token_usage"`
	legacyPayload

	Limits *rateLimits `json:"rate_limits"`

	StartedAt   int64 `json:"started_at_ms"`
	CompletedAt int64 `json:"completed_at_ms"`
	Item        struct {
		Type, ID, Status    string
		Content             []appserver.Input
		Command             []string
		Changes             map[string]struct{}
		Server, Tool, Query string
		Kind, Text, Path    string
		Agent               string `json:"agent_thread_id"`
		AgentPath           string `json:"agent_path"`
	}
}

// kind is an event's own type, or else the record's.
func (r *record) kind() string {
	if r.Type == "event_msg" {
		return r.Payload.Type
	}
	return r.Type
}

func (p *recordPayload) millis() int { return int(min(p.CompletedAt-p.StartedAt, 1<<30)) }

// quietRecords say nothing that deckd shows.
var quietRecords = []string{
	"response_item", "token_usage_record", "world_state", "compacted", "inter_agent_communication", "inter_agent_communication_metadata",
	"retained_context",
}

// readHead returns a rollout's first record, which describes its thread.
func readHead(rollout string) (head recordPayload, ok bool) {
	file, _, err := watch.Open(rollout)
	if err != nil {
		return head, false
	}
	defer file.Close()
	var text io.Reader = file
	if strings.HasSuffix(rollout, ".zst") {
		decoder, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true))
		if err != nil {
			return head, false
		}
		defer decoder.Close()
		text = decoder
	}
	var line json.RawMessage
	var first record
	ok = json.NewDecoder(io.LimitReader(text, watch.MaxLineBytes)).Decode(&line) == nil && jsonl.Tolerant(line, &first) == nil
	return first.Payload, ok && first.Type == "session_meta"
}

// findItem looks near a rollout's end for the record of a finished item.
func findItem(rollout, id string) (found *recordPayload) {
	_, _ = (&watch.Tail{Path: rollout}).Read(func(line []byte) { // Unread is the same as not found.
		var r record
		if id != "" && bytes.Contains(line, []byte(id)) && jsonl.Tolerant(line, &r) == nil && r.Payload.Item.ID == id {
			found = &r.Payload
		}
	})
	return found
}

// The records that begin and end a turn.
const turnStarted, turnComplete, turnAborted = "task_started", "task_complete", "turn_aborted"

// lastTurn returns the newest of those near a rollout's end.
func lastTurn(rollout string) (last string) {
	_, _ = (&watch.Tail{Path: rollout}).Read(func(line []byte) { // Unread is the same as not found.
		var r record
		if bytes.Contains(line, []byte(`"event_msg"`)) && jsonl.Tolerant(line, &r) == nil &&
			slices.Contains([]string{turnStarted, turnComplete, turnAborted}, r.Payload.Type) {
			last = r.Payload.Type
		}
	})
	return last
}

// rolloutReader turns one rollout's records into events, and gathers the facts on the way.
type rolloutReader struct {
	facts          deck.Facts
	settingsAt     time.Time // when those in facts were written
	cwd            string
	plans, prompts bool // of the current turn
}

func (reader *rolloutReader) read(r *record) (events []deck.Event, known bool) {
	p, facts := &r.Payload, &reader.facts
	switch r.Type {
	case "session_meta":
	case "turn_context":
		reader.cwd, reader.settingsAt, facts.Model, facts.Effort = p.Cwd, r.At, p.Model, p.Effort
		if facts.Mode = strings.Trim(p.Approvals+", "+p.Sandbox.Type, ", "); reader.plans {
			facts.Mode = "plan"
		}
	case "event_msg":
		events = reader.happened(p)
	default:
		return nil, slices.Contains(quietRecords, r.Type)
	}
	for i := range events {
		if events[i].Source = deck.FromTranscript; events[i].At.Unix() <= 0 {
			events[i].At = r.At
		}
	}
	return events, true
}

func (reader *rolloutReader) happened(p *recordPayload) []deck.Event {
	switch p.Type {
	case turnStarted:
		reader.plans, reader.prompts = p.Collaboration == "plan", false
	case "token_count":
		if p.Info.Window > 0 {
			reader.facts.ContextUsed, reader.facts.ContextWindow = max(p.Info.Last.Total, 0), p.Info.Window
		}
	case "item_completed":
		return reader.completed(p)
	case turnAborted:
		return []deck.Event{{Kind: deck.KindInterrupt}}
	case turnComplete:
		if p.Error.Message != "" {
			return []deck.Event{{Kind: deck.KindError, Text: p.Error.Message}}
		}
		return []deck.Event{finished(reader.prompts, p.Reply)}
	}
	return nil
}

func (reader *rolloutReader) completed(p *recordPayload) []deck.Event {
	switch item := &p.Item; item.Type {
	case "UserMessage":
		text := promptText(item.Content)
		if reader.prompts = true; answeredQuestions(text) == nil {
			return []deck.Event{{Kind: deck.KindPrompt, Text: text, Key: deck.Clip(p.Turn, deck.NameLimit)}}
		}
	case "ContextCompaction":
		return []deck.Event{{Kind: deck.KindCompactStart, At: time.UnixMilli(p.StartedAt)}, {Kind: deck.KindCompactEnd}}
	case "SubAgentActivity":
		who := subagent(item.Agent, path.Base(cmp.Or(item.AgentPath, "subagent")))
		if item.Kind == "started" {
			return []deck.Event{{Kind: deck.KindSubagentStart, Subagent: who}}
		} else if item.Kind != "interacted" {
			return []deck.Event{subagentEnded(who, "")}
		}
	}
	call := p.completedCall(reader.cwd)
	if call == nil {
		return nil
	}
	return []deck.Event{
		{Kind: deck.KindToolStart, Call: call, At: time.UnixMilli(p.StartedAt)},
		{Kind: deck.KindToolEnd, Call: ended(*call, p.Item.Status, p.millis())},
	}
}

// completedCall returns nil for an item that is no tool call.
func (p *recordPayload) completedCall(cwd string) *deck.Call {
	switch item := &p.Item; item.Type {
	case "CommandExecution":
		return newCall(item.ID, shellTool, joinWords(item.Command), deck.Running)
	case "FileChange":
		return patchCall(item.ID, slices.Sorted(maps.Keys(item.Changes)), cwd)
	case "McpToolCall":
		return newCall(item.ID, mcpTool(item.Server, item.Tool), "", deck.Running)
	case "WebSearch":
		return newCall(item.ID, "web_search", item.Query, deck.Reading)
	}
	return nil
}
