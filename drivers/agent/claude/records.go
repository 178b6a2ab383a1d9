package claude

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
)

// record is a line of a transcript.
type record struct {
	Type        string    `json:"type"`
	Subtype     string    `json:"subtype"`
	UUID        string    `json:"uuid"`
	At          time.Time `json:"timestamp"`
	Cwd         string    `json:"cwd"`
	Version     string    `json:"version"`
	Sidechain   bool      `json:"isSidechain"`
	Meta        bool      `json:"isMeta"`
	Summary     bool      `json:"isCompactSummary"`
	RowSource   string    `json:"rowSource"`
	PromptID    string    `json:"promptId"`
	Mode        string    `json:"permissionMode"`
	Effort      string    `json:"effort"`
	CustomTitle string    `json:"customTitle"`
	AITitle     string    `json:"aiTitle"`
	ToolUseID   string    `json:"toolUseId"`
	Denial      string    `json:"toolDenialKind"`
	APIError    bool      `json:"isApiErrorMessage"`
	Error       string    `json:"error"`
	Subagents   int       `json:"pendingBackgroundAgentCount"`
	Notice      content   `json:"content"`
	Origin      struct {
		Kind string `json:"kind"`
	} `json:"origin"`
	Compaction struct {
		PostTokens int `json:"postTokens"`
	} `json:"compactMetadata"`
	Message struct {
		Model   string  `json:"model"`
		Content content `json:"content"`
		Usage   struct {
			Input      int `json:"input_tokens"`
			CacheWrite int `json:"cache_creation_input_tokens"`
			CacheRead  int `json:"cache_read_input_tokens"`
		} `json:"usage"`
	} `json:"message"`
}

type block struct {
	Type      string    `json:"type"`
	Text      string    `json:"text"`
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	Input     toolInput `json:"input"`
	ToolUseID string    `json:"tool_use_id"`
	IsError   bool      `json:"is_error"`
}

// content is a list of blocks, or a string that stands for one text block.
type content []block

func (c *content) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' {
		*c = content{{Type: "text"}}
		return jsonl.Decode(raw, &(*c)[0].Text)
	}
	_ = jsonl.Decode(raw, (*[]block)(c)) // Blocks of a shape that deckd does not know stay empty.
	return nil
}

func (c content) text() string {
	var parts []string
	for _, b := range c {
		if b.Type == "text" {
			parts = append(parts, b.Text)
		}
	}
	return strings.Join(parts, "\n")
}

// transcriptReader turns a transcript's records into events, and gathers the facts that they show.
type transcriptReader struct {
	facts deck.Facts
	reply string // the turn's latest text
	// Some records have no time, and then count as of the one before.
	at, modeAt, modelAt time.Time
}

func (t *transcriptReader) read(r *record) []deck.Event {
	if r.Sidechain {
		return nil
	}
	facts := &t.facts
	if t.at = cmp.Or(r.At, t.at); r.Mode != "" {
		facts.Mode, t.modeAt = r.Mode, t.at
	}
	facts.Version = cmp.Or(r.Version, facts.Version)
	facts.Title, facts.AutoTitle = cmp.Or(r.CustomTitle, facts.Title), cmp.Or(r.AITitle, facts.AutoTitle)
	switch {
	case r.Type == "user" && r.Origin.Kind == "peer":
		t.reply = ""
		return []deck.Event{promptEvent(unwrapPeer(r.Message.Content.text()), r.PromptID)}
	case r.Type == "user" && !r.Meta && !r.Summary && r.RowSource != "local":
		return t.user(r)
	case r.Type == "assistant" && r.APIError:
		return []deck.Event{errorEvent(r.Error, r.Message.Content.text())}
	case r.Type == "assistant" && r.Message.Model != syntheticModel:
		return t.assistant(r)
	case r.Type == "call-started":
		return []deck.Event{{Kind: deck.KindToolRun, Call: &deck.Call{ID: r.ToolUseID}}}
	case r.Subtype == "informational" && strings.HasPrefix(r.Notice.text(), "Automatic continue cancelled"):
		return []deck.Event{{Kind: deck.KindInterrupt}} // Esc, while Claude Code waits for a usage limit to reset.
	case r.Subtype == "compact_boundary":
		facts.ContextUsed = max(r.Compaction.PostTokens, 0)
	case r.Subtype == "turn_duration" && r.Subagents == 0:
		return []deck.Event{{Kind: deck.KindReply, Text: t.reply}}
	}
	return nil
}

// takeFacts returns those gathered since the last call, each setting as of when it was written.
func (t *transcriptReader) takeFacts() (mode, rest deck.Event) {
	mode = deck.Event{Kind: deck.KindFacts, Source: deck.FromTranscript, At: t.modeAt, Facts: deck.Facts{Mode: t.facts.Mode}}
	t.facts.Mode = ""
	rest = deck.Event{Kind: deck.KindFacts, Source: deck.FromTranscript, At: t.modelAt, Facts: t.facts}
	t.facts, t.modeAt, t.modelAt = deck.Facts{}, time.Time{}, time.Time{}
	return mode, rest
}

// unwrapPeer drops the first line and last paragraph, in which Claude Code introduces a message from its inbox.
func unwrapPeer(text string) string {
	rest, wrapped := strings.CutPrefix(text, "Another Claude session sent a message:\n")
	if end := strings.LastIndex(rest, "\n\nThis came from another Claude session"); wrapped && end >= 0 {
		return rest[:end]
	}
	return text
}

// localOutput opens the user records that Claude Code writes for its own commands and for !shell.
// Newer versions also mark them with a rowSource.
var localOutput = []string{"<command-", "<local-command-", "<bash-", "<system-reminder>"}

func isLocalOutput(text string) bool {
	return slices.ContainsFunc(localOutput, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

const interruptPrefix = "[Request interrupted by user"

func (t *transcriptReader) user(r *record) (events []deck.Event) {
	for _, b := range r.Message.Content {
		if b.Type != "tool_result" {
			continue
		}
		call := &deck.Call{ID: deck.Clip(b.ToolUseID, deck.NameLimit), Result: deck.Succeeded}
		if r.Denial != "" {
			call.Result = deck.NotRun
		} else if b.IsError {
			call.Result = deck.Failed
		}
		events = append(events, deck.Event{Kind: deck.KindToolEnd, Call: call})
	}
	text := r.Message.Content.text()
	if strings.HasPrefix(text, interruptPrefix) {
		return append(events, deck.Event{Kind: deck.KindInterrupt})
	}
	if len(events) > 0 || text == "" || isLocalOutput(text) {
		return events
	}
	t.reply = ""
	return []deck.Event{promptEvent(text, r.PromptID)}
}

func (t *transcriptReader) assistant(r *record) (events []deck.Event) {
	facts, usage := &t.facts, r.Message.Usage
	facts.Model, facts.Effort, t.modelAt = cmp.Or(r.Message.Model, facts.Model), cmp.Or(r.Effort, facts.Effort), t.at
	facts.ContextUsed = cmp.Or(max(usage.Input+usage.CacheWrite+usage.CacheRead, 0), facts.ContextUsed)
	if text := r.Message.Content.text(); text != "" {
		t.reply = deck.ClipMiddle(text, deck.TextLimit)
		facts.Reply = t.reply
	}
	for _, b := range r.Message.Content {
		if b.Type == "tool_use" {
			events = append(events, deck.Event{Kind: deck.KindToolStart, Call: toolUse{b.Name, b.ID, b.Input}.call(r.Cwd)})
		}
	}
	return events
}
