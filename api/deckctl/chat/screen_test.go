package chat

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"deckd/actors/deck"
)

func init() { _ = flag.Set("rapid.seed", "1") }

func TestAStreamedReplyIsPrintedOnceAsItSettles(t *testing.T) {
	d := newDesk(t.TempDir())
	d.block(deck.Block{ID: "slow", Kind: deck.ToolBlock, Open: true, Tool: deck.ToolCard{Name: "Bash", Command: "sleep 9"}})
	d.block(deck.Block{ID: "r", Kind: deck.ReplyBlock, Open: true})
	const reply = "One.\n\n```\ntwo\n\nthree\n```\nFour"
	for _, token := range reply {
		d.hear(deck.ChatUpdate{Type: deck.TextUpdate, ID: "r", Text: string(token)})
	}
	d.want(t, ansi.Strip(d.printed.String()) == "\n● One.\n" && d.shows("○ Bash sleep 9") && d.shows("Four"))
	d.block(deck.Block{ID: "r", Kind: deck.ReplyBlock, Text: reply + "."})
	d.want(t, ansi.Strip(d.printed.String()) == "\n● One.\n\n    two\n    \n    three\n  \n  Four.\n")
}

func TestANewReadingPrintsOnlyWhatIsNew(t *testing.T) {
	d := newDesk(t.TempDir())
	thread := func(reading string, last deck.Block) deck.ChatUpdate {
		last.ID, last.Kind = reading+"4", deck.ReplyBlock
		return deck.ChatUpdate{Type: deck.ThreadUpdate, Thread: &deck.Thread{Blocks: []deck.Block{
			{ID: "u1", Kind: deck.UserBlock, Text: "Again"}, {ID: reading + "1", Kind: deck.ReplyBlock, Text: "Same."},
			{ID: "u2", Kind: deck.UserBlock, Text: "Again"}, {ID: reading + "2", Kind: deck.ReplyBlock, Text: "Same."},
			{ID: reading + "3", Kind: deck.ToolBlock, Tool: deck.ToolCard{Name: "Bash", Summary: "make"}}, last,
		}}}
	}
	d.hear(thread("live", deck.Block{Text: "Start.\n\nMiddle\n", Open: true}))
	d.hear(thread("stored", deck.Block{Text: "Start.\n\nMiddle\n\nEnd."}))
	d.hear(thread("again", deck.Block{Text: "Start.\n\nMiddle\n\nEnd."}))
	d.want(t, strings.HasPrefix(strings.Join(strings.Fields(d.screen()), " "), "> Again ● Same. > Again ● Same. ⊘ Bash make ● Start. Middle End. ──"))
}

func TestLongOutputIsCutShortUntilItIsAskedFor(t *testing.T) {
	d := newDesk(t.TempDir())
	d.block(deck.Block{ID: "t", Kind: deck.ToolBlock, Tool: deck.ToolCard{Name: "Bash", Command: "seq", Output: "a\nb\nc\nd\nhidden\nf\ng\nlast"}})
	d.want(t, d.shows("3 more lines") && d.shows("│ last") && !d.shows("hidden"))
	d.keys("ctrl+o")
	d.want(t, d.shows("│ hidden"))
}

func TestATurnIsSeenOnlyByAPersonWhoIsThere(t *testing.T) {
	for name, leave := range map[string]func(*desk){"away": func(d *desk) { d.wait(time.Hour) }, "in another window": func(d *desk) { d.update(tea.BlurMsg{}) }} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t.TempDir())
			leave(d)
			d.state(func(c *deck.Chat) { c.Unseen, c.Since = true, d.clock })
			d.want(t, d.seenSince.IsZero())
			d.update(tea.FocusMsg{})
			d.want(t, d.seenSince.Equal(d.clock))
		})
	}
}

func TestYoloThatSomebodyTurnsOffStaysOff(t *testing.T) {
	d := newDesk(t.TempDir())
	d.yolo = true
	d.state(func(c *deck.Chat) { c.Settings.Yolo = true })
	d.want(t, d.shows(" YOLO "))
	d.state(func(c *deck.Chat) { c.Settings.Yolo = false })
	d.want(t, !d.shows(" YOLO ") && !d.yolo)
}

func TestOnlyASpinnerRunsATimer(t *testing.T) {
	d := newDesk(t.TempDir())
	d.want(t, d.Wake.IsZero())
	d.state(func(c *deck.Chat) { c.State = deck.Working })
	d.want(t, !d.Wake.IsZero())
	d.Calm = true
	d.wait(time.Second)
	d.want(t, d.Wake.IsZero() && d.shows("Esc stops"))
}

var texts = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"fix ", "- ", "> ", "`", "**", " ", "\n", "\n\n", "\t", "\r", "登录", "🚀", "👨‍👩‍👧", "❤️", "e\u0301", "\u202e", "\u009b", "&#27;", "&#155;", "|a|b|\n|-|-|\n",
	"\x1b[2J", "\x1b[31m", "\x1b]0;title\a", "\x1b", "\a", strings.Repeat("long", 30),
}), 0, 12), func(parts []string) string { return strings.Join(parts, "") })

func TestEveryScreenFitsAndHoldsNothingButTextAndColour(t *testing.T) {
	dir, styles := t.TempDir(), regexp.MustCompile(`\x1b\[[0-9;]*m`)
	colours := regexp.MustCompile(`\x1b\[([0-9]+;)*3[0-9]`)
	rapid.Check(t, func(t *rapid.T) {
		text := func() string { return texts.Draw(t, "text") }
		d := newDesk(dir)
		d.Colour, d.history = rapid.Bool().Draw(t, "colour"), &history{path: os.DevNull}
		d.menu = &deck.ChatMenu{Commands: []deck.SlashCommand{{Name: text(), Hint: text(), Description: text()}}, Models: []deck.ChatModel{{Name: text()}}}
		for step := range 20 {
			d.printed.Reset()
			switch rapid.IntRange(0, 6).Draw(t, "step") {
			case 0:
				d.update(tea.WindowSizeMsg{Width: rapid.IntRange(leastWidth, 130).Draw(t, "width"), Height: rapid.IntRange(2, 40).Draw(t, "height")})
			case 1:
				d.update(tea.PasteMsg{Content: text()})
			case 2:
				d.ask("x" + text())
			case 3:
				d.state(func(c *deck.Chat) {
					c.State, c.Title, c.Model, c.Reason, c.BudgetNote, c.OpenRequests = deck.Working, text(), text(), text(), text(), nil
					c.Messages, c.ContextUsed, c.ContextWindow = []deck.Message{{Text: text(), Status: deck.MessageQueued}}, step, 10
				})
			case 4:
				d.block(deck.Block{
					ID: fmt.Sprint(step / 2), Kind: rapid.SampledFrom(deck.UserBlock.Values()).Draw(t, "kind"), Open: rapid.Bool().Draw(t, "open"), Text: text(),
					Tool: deck.ToolCard{Name: text(), Summary: text(), Command: text(), Output: text(), Diff: text()}, Media: []deck.Media{{Path: text()}},
				})
			default:
				d.wait(2 * time.Second)
				d.keys(rapid.SampledFrom(strings.Fields("/ /help /queue /models /fork y r e enter enter esc tab up ctrl+u ctrl+r ctrl+o")).Draw(t, "key"))
			}
			rows := strings.Count(d.frame.Content, "\n") + 1
			if c := d.frame.Cursor; rows >= d.Height || c != nil && (c.X >= d.Width || c.Y >= rows) {
				t.Fatalf("%d rows on a screen of %d, with the cursor at %v:\n%s", rows, d.Height, c, d.screen())
			}
			for row := range strings.SplitSeq(d.printed.String()+d.frame.Content, "\n") {
				if d.Method.StringWidth(row) > d.Width {
					t.Fatalf("%q is wider than %d", row, d.Width)
				}
				if strings.ContainsFunc(styles.ReplaceAllString(row, "")+d.frame.WindowTitle, func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }) {
					t.Fatalf("%q can steer the terminal", row)
				}
			}
			if !d.Colour && colours.MatchString(d.printed.String()) {
				t.Fatalf("%q has colour", d.printed.String())
			}
		}
	})
}

func BenchmarkATokenOfALongReply(b *testing.B) {
	for name, text := range map[string]string{"prose": "A paragraph with **some** words.\n\n", "code": "\treturn fmt.Errorf(\"read: %w\", err)\n"} {
		b.Run(name, func(b *testing.B) {
			d := newDesk(b.TempDir())
			d.block(deck.Block{ID: "r", Kind: deck.ReplyBlock, Open: true, Text: strings.Repeat(text, 1000)})
			for b.Loop() {
				d.hear(deck.ChatUpdate{Type: deck.TextUpdate, ID: "r", Text: " a"})
			}
		})
	}
}
