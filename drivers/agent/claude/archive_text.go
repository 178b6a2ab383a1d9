package claude

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
)

// spokenRecord has the billed fields too, so that a response which cannot be counted shows as a fault.
type spokenRecord struct {
	head
	billedRequest
	Meta        bool    `json:"isMeta"`
	Compacted   bool    `json:"isCompactSummary"`
	CustomTitle string  `json:"customTitle"`
	AITitle     string  `json:"aiTitle"`
	Summary     any     `json:"summary"`
	Leaf        string  `json:"leafUuid"`
	TotalCost   float64 `json:"totalCostUSD"`
	Origin      struct {
		Kind string `json:"kind"`
	} `json:"origin"`
	Attachment struct {
		Type   string  `json:"type"`
		Prompt content `json:"prompt"`
	} `json:"attachment"`
	Message struct {
		billedMessage
		Content content `json:"content"`
	} `json:"message"`
}

// silent are the types of record that hold nothing for history.
var silent = func() map[string]bool {
	types := map[string]bool{}
	for name := range strings.FieldsSeq(`system progress file-history-snapshot file-history-delta queue-operation last-prompt mode
		permission-mode call-started declined-call tools-used agent-name agent-color agent-setting atis-latch tag pr-link worktree-state
		attribution-snapshot content-replacement api-request api-request-shape api-request-blob api-request-route`) {
		types[name] = true
	}
	return types
}()

type thread struct {
	clock
	Leaf string `json:"leaf,omitempty"` // the last record's uuid
}

func (f *archived) keep(state *thread, line []byte) error {
	r := &f.spoken
	*r = spokenRecord{}
	// Tool results are most of a transcript's bytes, and none of its history.
	if jsonl.Holds(line, `"tool_use_id":`) && jsonl.Decode(line, &r.head) == nil && r.Type == "user" {
		state.Leaf = r.UUID
		return nil
	}
	if err := jsonl.Decode(line, r); err != nil {
		return err
	}
	session, leaf := f.place(&r.head), state.Leaf
	state.Leaf = cmp.Or(r.UUID, leaf)
	keep := func(part int, role deck.Role, tool, text string) {
		id := r.UUID
		if id == "" {
			id = deck.Digest(text)
		}
		f.Keep(session, deck.Entry{
			ID: id + "/" + strconv.Itoa(part), At: state.read(r.At, f.Scan),
			Role: role, Tool: tool, Text: text, Subagent: f.subagent || r.Sidechain,
		})
	}
	switch summary, _ := r.Summary.(string); r.Type {
	case "user":
		if r.Origin.Kind == "peer" || !r.Meta && !r.Compacted {
			keep(0, deck.UserRole, "", typed(unwrapPeer(r.Message.Content.text())))
		}
	case "attachment":
		if r.Attachment.Type == "queued_command" {
			keep(0, deck.UserRole, "", typed(r.Attachment.Prompt.text()))
		}
	case "assistant":
		for i, b := range r.Message.Content {
			switch b.Type {
			case "text":
				keep(i, deck.AgentRole, "", b.Text)
			case "tool_use":
				keep(i, deck.ToolRole, b.Name, deck.Line(toolUse{b.Name, b.ID, b.Input}.summary(r.Cwd), deck.SummaryLimit))
			}
		}
	case "summary":
		if r.Leaf == leaf { // Others are about other conversations.
			f.Describe(session, deck.About{AutoTitle: summary})
		}
	case "custom-title", "ai-title", "cost-state":
		f.Describe(session, deck.About{Title: r.CustomTitle, AutoTitle: r.AITitle, AgentCost: deck.Dollars(r.TotalCost)})
	default:
		if !silent[r.Type] {
			return jsonl.ErrUnknown
		}
	}
	return nil
}

var slashCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)<command-name>(.*?)</command-name>.*<command-args>(.*\S.*)</command-args>`)
})

// typed returns what a person wrote, or "" for a user record that Claude Code wrote itself. A slash command counts if it has arguments.
func typed(text string) string {
	if strings.HasPrefix(text, "<command-") {
		if command := slashCommand().FindStringSubmatch(text); command != nil {
			return command[1] + " " + command[2]
		}
	}
	if rest, ok := strings.CutPrefix(text, "<system-reminder>"); ok {
		_, rest, _ = strings.Cut(rest, "</system-reminder>")
		return typed(strings.TrimSpace(rest))
	}
	if isLocalOutput(text) || strings.HasPrefix(text, wakePrefix) || strings.HasPrefix(text, interruptPrefix) {
		return ""
	}
	return text
}
