package claude

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
)

// said is a step of a conversation, as a transcript holds it or as the stream tells it.
type said struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	UUID    string `json:"uuid"`
	At      string `json:"timestamp"`
	Cwd     string `json:"cwd"`
	Notice  parts  `json:"content"`
	Error   any    `json:"error"` // On a reply, a code that makes it the provider's refusal.
	Message struct {
		ID      string `json:"id"`
		Model   string `json:"model"`
		Content parts  `json:"content"`
	} `json:"message"`

	// Only in a transcript.
	Meta    bool            `json:"isMeta"`
	Summary bool            `json:"isCompactSummary"`
	Index   *int            `json:"apiBlockIndex"`
	Denial  string          `json:"toolDenialKind"`
	Outcome json.RawMessage `json:"toolUseResult"`
	Origin  struct {
		Kind string `json:"kind"`
	} `json:"origin"`
	Attachment struct {
		Type   string `json:"type"`
		Prompt parts  `json:"prompt"`
		Source string `json:"source_uuid"`
	} `json:"attachment"`
}

// part is a block with the bulk that status and history have no use for.
type part struct {
	block
	Thinking string `json:"thinking"`
	Content  parts  `json:"content"`
	Source   struct {
		Type string `json:"media_type"`
		Data string `json:"data"`
	} `json:"source"`
}

type parts []part

func (p *parts) UnmarshalJSON(raw []byte) error {
	if raw[0] == '"' {
		*p = parts{{block: block{Type: "text"}}}
		return jsonl.Decode(raw, &(*p)[0].Text)
	}
	_ = jsonl.Decode(raw, (*[]part)(p)) // Those of a shape that deckd does not know stay empty.
	return nil
}

func (p parts) text() string { return p.join(func(text string) string { return text }) }

func (p parts) join(pick func(string) string) string {
	var texts []string
	for _, one := range p {
		if text := pick(one.Text); one.Type == "text" && text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n")
}

func (p parts) images() (media []deck.Media) {
	for _, one := range p {
		if one.Type == "image" && one.Source.Data != "" {
			media = append(media, deck.Media{Type: one.Source.Type, Base64: one.Source.Data})
		}
	}
	return media
}

const (
	compactBoundary = "compact_boundary"
	noResponse      = "No response requested."
)

// blocks shows a step, apart from the results of calls, which belong to earlier blocks.
func (s *said) blocks() []deck.Block {
	block := deck.Block{ID: s.UUID, Kind: deck.NoticeBlock}
	if at, err := time.Parse(time.RFC3339, s.At); err == nil {
		block.At = at.UTC()
	}
	code, _ := s.Error.(string)
	switch text := s.Message.Content.text(); {
	case s.Type == "assistant" && code != "":
		block.Kind, block.Text = deck.ErrorBlock, withFix(code, text)
	case s.Type == "assistant" && s.Message.Model != syntheticModel:
		return s.response(block.At)
	case s.Type == "assistant" && text != noResponse:
		block.Text = plain(text)
	case s.Subtype == compactBoundary:
		block.Text = "The conversation was compacted."
	case s.Subtype == "informational":
		block.Text = plain(s.Notice.text())
	case s.Subtype == "local_command":
		block = heard(block, s.Notice)
	case s.steers():
		block.ID = cmp.Or(s.Attachment.Source, s.UUID)
		block = heard(block, s.Attachment.Prompt)
	case s.Type == "user" && s.Origin.Kind == "peer":
		block.Kind, block.Text = deck.UserBlock, unwrapPeer(text)
	case s.Type == "user" && !s.Meta && !s.Summary && !s.returns():
		block = heard(block, s.Message.Content)
	}
	if block.Text == "" && block.Media == nil {
		return nil
	}
	return []deck.Block{block}
}

// steers reports whether the step is a prompt that joined a running turn.
func (s *said) steers() bool { return s.Attachment.Type == "queued_command" }

// returns reports whether the step holds the results of calls.
func (s *said) returns() bool {
	return len(s.Message.Content) > 0 && s.Message.Content[0].Type == "tool_result"
}

var marks = sync.OnceValues(func() (tag, colour *regexp.Regexp) {
	return regexp.MustCompile(`</?(local-command|bash)-(stdout|stderr|input)>`), regexp.MustCompile(`\x1b\[[0-9;]*m`)
})

// plain drops the tags and colours around a command's output.
func plain(text string) string {
	tag, colour := marks()
	return strings.TrimSpace(colour.ReplaceAllString(tag.ReplaceAllString(text, ""), ""))
}

func between(text, tag string) string {
	_, text, _ = strings.Cut(text, "<"+tag+">")
	text, _, _ = strings.Cut(text, "</"+tag+">")
	return text
}

// heard makes a notice of what Claude Code wrote in the user's name, and a prompt of what the user did.
func heard(notice deck.Block, content parts) deck.Block {
	prompt := deck.Block{ID: notice.ID, Kind: deck.UserBlock, At: notice.At}
	switch text := content.text(); {
	case strings.HasPrefix(text, interruptPrefix):
		notice.Text = deck.StoppedNotice
	case strings.HasPrefix(text, "<local-command-stdout>") && strings.HasPrefix(plain(text), "Compacted"): // The boundary has said so.
	case strings.HasPrefix(text, "<local-command-std"), strings.HasPrefix(text, "<bash-std"):
		notice.Text = plain(text)
	case strings.HasPrefix(text, "<bash-input>"):
		prompt.Text = "!" + plain(text)
		return prompt
	case strings.HasPrefix(text, "<command-"):
		prompt.Text, prompt.Media = strings.TrimSpace(between(text, "command-name")+" "+between(text, "command-args")), content.images()
		return prompt
	default:
		prompt.Media, prompt.Text = content.images(), content.join(func(text string) string {
			if strings.HasPrefix(text, "<ide_") { // What an editor has open.
				return ""
			}
			return typed(text)
		})
		return prompt
	}
	return notice
}

// withFix adds to a provider's refusal what the user can do.
func withFix(code, cause string) string {
	switch code {
	case "authentication_failed":
		return cause + "\n\nRun `claude auth login` in a terminal, or correct the API key if you use one, then send again."
	case "rate_limit":
		return cause + "\n\nSend again once the limit has reset, or switch to another model or agent."
	case "billing_error":
		return cause + "\n\nCheck the account's plan or credit, or switch to another agent."
	}
	return cause
}

// partID names a part of a response alike while it streams and once it is stored, where the provider's id allows that.
func partID(message string, index *int, otherwise string) string {
	if len(message) < surelyUnique || index == nil {
		return otherwise
	}
	return message + "." + strconv.Itoa(*index)
}

func (s *said) response(at time.Time) (blocks []deck.Block) {
	for i, one := range s.Message.Content {
		block := deck.Block{ID: s.UUID + "." + strconv.Itoa(i), At: at}
		if len(s.Message.Content) == 1 {
			block.ID = partID(s.Message.ID, s.Index, block.ID)
		}
		switch {
		case one.Type == "tool_use":
			block.ID, block.Kind, block.Open, block.Tool = one.ID, deck.ToolBlock, true, toolUse{one.Name, one.ID, one.Input}.card(s.Cwd)
		case strings.TrimSpace(one.Thinking) != "":
			block.Kind, block.Text = deck.ThinkingBlock, one.Thinking
		case strings.TrimSpace(one.Text) != "":
			block.Kind, block.Text = deck.ReplyBlock, one.Text
		default:
			continue
		}
		blocks = append(blocks, block)
	}
	return blocks
}

func (u toolUse) card(cwd string) deck.ToolCard {
	card := deck.ToolCard{Name: u.Tool, Summary: u.summary(cwd), Activity: cmp.Or(activities[u.Tool], deck.Running)}
	if u.isShell() {
		card.Command = u.Input.text("command")
	} else {
		card.Diff, card.Clipped = (&payload{toolUse: u, Cwd: cwd}).diff(nil)
	}
	if card.Command == "" && card.Diff == "" && len(u.Input) > 0 {
		card.Input = indented(u.Input)
	}
	return card
}

// returned is a call's result.
type returned struct {
	part
	denied, edited bool
	outcome        json.RawMessage
}

func (r returned) finish(block *deck.Block) {
	card := &block.Tool
	block.Open, block.Media, card.Output, card.Result = false, r.Content.images(), r.Content.text(), deck.Succeeded
	var outcome struct {
		Async bool `json:"isAsync"`
		Hunks []struct {
			OldStart, OldLines, NewStart, NewLines int
			Lines                                  []string
		} `json:"structuredPatch"`
	}
	switch {
	case r.denied:
		card.Result = deck.NotRun
	case r.IsError:
		card.Result = deck.Failed
	case card.Activity != deck.Editing && card.Activity != deck.Delegating || json.Unmarshal(r.outcome, &outcome) != nil:
	case outcome.Async:
		card.Output = "It runs in the background." // The result is only for the model.
	case len(outcome.Hunks) > 0: // Only this knows where in the file the edit fell.
		var diff strings.Builder
		fmt.Fprintf(&diff, "--- %s\n+++ %[1]s\n", deck.Line(card.Summary, deck.PathLimit))
		for _, hunk := range outcome.Hunks {
			fmt.Fprintf(&diff, "@@ -%d,%d +%d,%d @@\n%s\n", hunk.OldStart, hunk.OldLines, hunk.NewStart, hunk.NewLines, strings.Join(hunk.Lines, "\n"))
		}
		card.Diff = diff.String()
	}
	if r.edited && card.Command != "" {
		card.Output = "(The command was changed before it ran, and Claude Code keeps only the original.)\n" + card.Output
	}
	if before, _, reminds := strings.Cut(card.Output, "\n<system-reminder>\n"); reminds && strings.HasSuffix(strings.TrimSpace(card.Output), "</system-reminder>") {
		card.Output = strings.TrimSpace(before)
	}
}
