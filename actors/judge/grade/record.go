package grade

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"deckd/actors/deck"
	"deckd/actors/judge/redact"
)

// An entry is one text of a story under a heading of deckd's own.
type entry struct {
	turn    int // an index
	heading string
	raw     string
	// gist marks a prompt, or the last entry of a turn.
	gist bool
	// quoted is made only for what is shown, since redaction is the slow part. shown is its allowance in bytes.
	quoted string
	shown  int
}

// record is a story as a judge reads it.
type record struct {
	entries    []entry
	headings   []string // of the turns
	secrets    []string
	redactions int
	condensed  bool
}

var endings = map[deck.TurnEnding]string{deck.Stopped: " (the user stopped it)", deck.Aborted: " (an error ended it)", deck.Unfinished: " (unfinished)"}

func newRecord(story *deck.Story, secrets []string) *record {
	r := &record{secrets: secrets}
	for turn, exchange := range story.Exchanges {
		r.headings = append(r.headings, fmt.Sprintf("TURN %d%s\n", turn+1, endings[exchange.Ending]))
		asker := "USER"
		if exchange.Automatic {
			asker = "AUTOMATIC PROMPT"
		}
		r.entries = append(r.entries, entry{turn: turn, heading: asker, raw: exchange.Prompt, gist: true})
		for _, block := range exchange.Blocks {
			r.addBlock(turn, block)
		}
		r.entries[len(r.entries)-1].gist = true
	}
	return r
}

func (r *record) addBlock(turn int, block deck.Block) {
	add := func(heading, text string) {
		if strings.TrimSpace(text) != "" {
			r.entries = append(r.entries, entry{turn: turn, heading: heading, raw: text})
		}
	}
	switch tool := block.Tool; block.Kind {
	case deck.ReplyBlock:
		add("AGENT", block.Text)
	case deck.UserBlock:
		add("USER", block.Text)
	case deck.ErrorBlock:
		add("ERROR", block.Text)
	case deck.NoticeBlock:
		add("NOTICE", block.Text)
	case deck.ToolBlock:
		what := cmp.Or(tool.Command, tool.Input, tool.Summary)
		if tool.Diff != "" {
			what = tool.Summary + "\n" + tool.Diff
		}
		add("CALL ("+cmp.Or(string(tool.Result), "no result")+")", tool.Name+"\n"+what)
		add("OUTPUT", tool.Output)
	}
}

var (
	colours = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;?]*[A-Za-z]`) })
	// specials are what chat templates end a message with. Local servers take them for the real thing, even within a message.
	specials = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`<(?:[|｜]|/?(?:s|think|bos|eos|system|user|assistant|[a-z]+[_:|-][\w:|-]*)>)|\[/?(?:INST|SYSTEM_PROMPT|THINK|TOOL_\w+)\]`)
	})
)

const quoteMark = "| "

// quote redacts a whole text, and marks each of its lines so that none can pass for a heading.
func (r *record) quote(e *entry) string {
	if e.quoted == "" {
		text := strings.Map(plain, strings.ReplaceAll(colours().ReplaceAllString(e.raw, ""), "\r\n", "\n"))
		text, found := redact.Text(text, r.secrets...)
		text = specials().ReplaceAllStringFunc(text, func(special string) string { return special[:1] + " " + special[1:] })
		e.quoted = quoteMark + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n"+quoteMark)
		r.redactions += found
	}
	return e.quoted
}

// plain leaves one kind of line break, and nothing unseen that could split a secret or hide an instruction.
func plain(c rune) rune {
	switch {
	case strings.ContainsRune("\n\r\v\f\u0085\u2028\u2029", c):
		return '\n'
	case c != '\t' && unicode.In(c, unicode.Cc, unicode.Cf):
		return -1
	}
	return c
}

const (
	cut      = "\n" + quoteMark + "[…]\n" + quoteMark
	stepsGap = "(steps left out)\n"
	turnsGap = "TURNS %d to %d (left out)\n"
	turnGap  = "TURN %d (left out)\n"
)

func (r *record) write() string {
	var out strings.Builder
	next := 0 // the first turn that has no heading yet
	skipTo := func(turn int) {
		if turn == next+1 {
			fmt.Fprintf(&out, turnGap, turn)
		} else if turn > next {
			fmt.Fprintf(&out, turnsGap, next+1, turn)
		}
	}
	for i, e := range r.entries {
		opened := e.turn < next
		if e.shown == 0 {
			if opened && r.entries[i-1].shown > 0 {
				out.WriteString(stepsGap)
			}
			continue
		}
		if !opened {
			skipTo(e.turn)
			out.WriteString(r.headings[e.turn])
			if next = e.turn + 1; i > 0 && r.entries[i-1].turn == e.turn {
				out.WriteString(stepsGap)
			}
		}
		text := e.quoted
		if len(text) > e.shown {
			half := (e.shown - len(cut)) / 2
			text = strings.ToValidUTF8(strings.TrimSuffix(text[:half], "\n")+cut+text[len(text)-half:], "")
		}
		out.WriteString(e.heading + "\n" + text + "\n")
	}
	skipTo(len(r.headings))
	return out.String()
}
