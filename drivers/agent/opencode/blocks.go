package opencode

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/aymanbagabas/go-udiff"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
)

// message and part are alike in the database and in events, so both make the same blocks.
type message struct {
	ID, Role, Agent string
	Model           modelRef
	Summary         compaction
	Time            struct{ Created, Completed int64 }
	Error           *fault

	parts []part
}

type part struct {
	ID, MessageID, Type, Text, Tool string
	Synthetic, Ignored, Auto        bool
	Command                         string
	file
	Time     struct{ Start, End int64 }
	Metadata struct{ DeckdCommand string }
	State    struct {
		Status, Output, Error string
		Input                 json.RawMessage
		Attachments           []file
		// Any tool can fill these.
		Metadata struct{ Exit, Diff, Output any }
	}
}

type file struct{ Mime, URL string }

func (f file) media() []deck.Media {
	kind, _, _ := strings.Cut(f.Mime, "/")
	if head, data, found := strings.Cut(f.URL, ";base64,"); found && strings.HasPrefix(head, "data:") && slices.Contains([]string{"image", "video", "audio"}, kind) {
		return []deck.Media{{Type: f.Mime, Base64: data}}
	}
	return nil
}

func (m *message) at() time.Time { return time.UnixMilli(m.Time.Created).UTC() }

func (m *message) running() bool { return m.ID != "" && m.Time.Completed == 0 }

func blank(block deck.Block) bool {
	return block.Kind != deck.ToolBlock && strings.TrimSpace(block.Text) == "" && len(block.Media) == 0
}

func (m *message) blocks(dir string) (blocks []deck.Block) {
	if m.Role == "user" {
		if block, found := m.asked(); found {
			return []deck.Block{block}
		}
		return nil
	}
	for i := range m.parts {
		if block, known := m.block(&m.parts[i], dir); known && !blank(block) {
			blocks = append(blocks, block)
		}
	}
	if ending, found := m.ending(); found {
		blocks = append(blocks, ending)
	}
	return blocks
}

// asked is what a person put into a user message. opencode writes some by itself.
func (m *message) asked() (block deck.Block, found bool) {
	block = deck.Block{ID: m.ID, Kind: deck.UserBlock, At: m.at()}
	var command string
	var texts []string
	for _, p := range m.parts {
		switch command = cmp.Or(command, p.Metadata.DeckdCommand); {
		case p.Synthetic || p.Ignored:
		case p.Type == "text":
			texts = append(texts, p.Text)
		case p.Type == "file":
			block.Media = append(block.Media, p.media()...)
		case p.Type == "subtask" && p.Command != "":
			texts = append(texts, "/"+p.Command)
		case p.Type == "compaction" && !p.Auto:
			texts = append(texts, "/"+compact.Name)
		}
	}
	block.Text = cmp.Or(command, strings.Join(texts, "\n"))
	return block, !blank(block)
}

// block is for a part of a response.
func (m *message) block(p *part, dir string) (block deck.Block, known bool) {
	block = deck.Block{ID: p.ID, At: m.at()}
	switch {
	case bool(m.Summary) || p.Synthetic || p.Ignored:
		return block, false
	case p.Type == "text":
		block.Kind, block.Text, block.Open = deck.ReplyBlock, p.Text, p.Time.End == 0
	case p.Type == "reasoning":
		block.Kind, block.Text, block.Open = deck.ThinkingBlock, p.Text, p.Time.End == 0
	case p.Type == "file":
		block.Kind, block.Media = deck.ReplyBlock, p.media()
	case p.Type == "tool":
		block.Kind, block.Tool = deck.ToolBlock, p.card(dir)
		block.Open = block.Tool.Result == ""
		for _, attachment := range p.State.Attachments {
			block.Media = append(block.Media, attachment.media()...)
		}
	default:
		return block, false
	}
	block.Open = block.Open && m.running()
	return block, true
}

// ending tells of a response that failed, was stopped or compacted the conversation.
func (m *message) ending() (block deck.Block, found bool) {
	block = deck.Block{ID: m.ID + ":end", Kind: deck.NoticeBlock, At: m.at()}
	switch {
	case m.Error != nil && m.Error.Name == aborted:
		block.Text = deck.StoppedNotice
	case m.Error != nil:
		block.Kind, block.Text = deck.ErrorBlock, m.Error.explain(time.UnixMilli(max(m.Time.Created, m.Time.Completed)))
	case bool(m.Summary) && !m.running():
		block.Text = "The conversation was compacted."
	}
	return block, block.Text != ""
}

// refusals begin the errors of calls that never ran.
var refusals = []string{"The user rejected", "The user dismissed", "The user has specified a rule", "The user's deckd rule"}

func (p *part) card(dir string) deck.ToolCard {
	state := &p.State
	var stored storedPart
	stored.Tool = p.Tool
	_ = json.Unmarshal(state.Input, &stored.State.Input) // A pending call has none.
	c := stored.call()
	begun := c.begun(dir)
	card := deck.ToolCard{Name: begun.Tool, Summary: begun.Summary, Activity: begun.Activity}
	partial, _ := state.Metadata.Output.(string)
	card.Output = cmp.Or(state.Output, strings.TrimSpace(partial+"\n"+state.Error))
	diff, _ := state.Metadata.Diff.(string)
	switch in := c.Input; {
	case p.Tool == "bash":
		card.Command = in["command"]
	case diff != "":
		card.Diff = diff
	case p.Tool == "edit" || p.Tool == "write":
		card.Diff = udiff.Unified(card.Summary, card.Summary, deck.Clip(in["oldString"], 2*deck.OutputLimit), deck.Clip(in["newString"]+in["content"], 2*deck.OutputLimit))
	case len(in) > 0:
		card.Input = jsonl.Indented(state.Input)
	}
	if state.Status == "completed" || state.Status == "error" {
		exit, _ := state.Metadata.Exit.(float64)
		c.Status, c.Exit = state.Status, int(exit)
		c.Blocked = slices.ContainsFunc(refusals, func(start string) bool { return strings.HasPrefix(state.Error, start) })
		card.Result = c.ended().Result
	}
	return card
}
