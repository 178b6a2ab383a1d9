package top

import (
	"flag"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"deckd/actors/deck"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/tui"
)

func init() { _ = flag.Set("rapid.seed", "1") }

var texts = rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{
	"fix ", "a", "-", " ", "\n", "\t", "\r", "登录", "한글", "🚀", "👨‍👩‍👧", "❤️", "🇰🇷", "e\u0301", "\u0301", "क्षि", "\u202e", "\xff", "\u009b",
	"\x1b[2J", "\x1b[31m", "\x1b]0;title\a", "\x1b", "\a", strings.Repeat("long", 30),
}), 0, 12), func(parts []string) string { return strings.Join(parts, "") })

var colours = regexp.MustCompile(`\x1b\[[0-9;:]*m`)

func drawRequest(t *rapid.T, id, session string, text func() string) deck.Request {
	r := deck.Request{ID: id, Session: session, Status: deck.Open, Tool: text(), Summary: text(), Subagent: text()}
	r.Kind = rapid.SampledFrom(r.Kind.Values()).Draw(t, "kind")
	r.Danger, r.Dangers, r.Blocking = rapid.Bool().Draw(t, "danger"), []string{text()}, rapid.Bool().Draw(t, "blocking")
	if r.Kind == deck.QuestionRequest || r.Kind == deck.DialogRequest {
		r.Questions = []deck.Question{{Text: text(), Multiple: r.Danger, Closed: r.Blocking, Options: []deck.Option{{Label: text(), Description: text()}, {Label: "No"}}}}
	} else {
		r.Command, r.Diff, r.Cwd, r.Editable, r.Grants = text(), text(), text(), true, []deck.Grant{{ID: "1", Label: text()}}
	}
	return r
}

func TestEveryScreenFitsAndHoldsNothingButTextAndColour(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := func() string { return texts.Draw(t, "text") }
		d := newDesk()
		d.Colour = rapid.Bool().Draw(t, "colour")
		if rapid.Bool().Draw(t, "graphemes") {
			d.Update(tea.ModeReportMsg{Mode: ansi.ModeUnicodeCore, Value: ansi.ModeReset})
		}
		var board deck.Snapshot
		for i := range rapid.IntRange(0, 4).Draw(t, "sessions") {
			s := deck.Session{
				ID: fmt.Sprint("s", i), Project: text(), Title: text(), Model: text(), Reason: text(), Can: deck.Ability("").Values(), Unseen: true,
				State: rapid.SampledFrom([]deck.State{deck.Idle, deck.Working, deck.Waiting, deck.Errored}).Draw(t, "state"), CostUSD: float64(i),
			}
			if board.Sessions = append(board.Sessions, s); s.State == deck.Waiting {
				board.Requests = append(board.Requests, drawRequest(t, "r"+s.ID, s.ID, text))
			}
		}
		d.show(board)
		d.read.today.value = &deck.UsageReport{By: deck.ByModel, Rows: []deck.UsageRow{{Key: text()}}, Unpriced: []string{text()}, Total: deck.Totals{Responses: 1}}
		d.read.budgets.value = &[]deck.Budget{{Name: text(), Cap: deck.Cap{CapUSD: 1}, SpentUSD: 7, State: deck.BudgetExceeded}}
		for range 25 {
			id := d.selected.ID
			d.read.detail = query[deck.SessionDetail]{key: id, value: &deck.SessionDetail{Session: d.selected, Reply: text(), SendCaveat: text()}}
			d.read.events = query[[]deck.Event]{key: id, value: &[]deck.Event{{Kind: deck.KindPrompt, Text: text()}}}
			d.read.screen = query[deck.Screen]{key: id, value: &deck.Screen{Styled: text()}}
			switch rapid.IntRange(0, 7).Draw(t, "step") {
			case 0:
				d.Update(tea.WindowSizeMsg{Width: rapid.IntRange(1, 200).Draw(t, "width"), Height: rapid.IntRange(1, 60).Draw(t, "height")})
			case 1:
				d.Update(tea.PasteMsg{Content: text()})
			case 2:
				d.Update([]tui.News{{Away: rapid.Bool().Draw(t, "away")}})
			default:
				d.wait(time.Second)
				d.keys(rapid.SampledFrom(strings.Fields("a a A r e c x j k 2 b i v u p n m ? / enter enter esc tab space pgup")).Draw(t, "key"))
			}
			rows := strings.Split(d.frame.Content, "\n")
			if len(rows) != d.Height {
				t.Fatalf("%d rows on a screen of %d:\n%s", len(rows), d.Height, d.frame.Content)
			}
			for _, row := range rows {
				if width := d.Method.StringWidth(row); width != d.Width {
					t.Fatalf("%q is %d wide on a screen of %d", row, width, d.Width)
				}
				if strings.ContainsFunc(colours.ReplaceAllString(row, ""), func(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }) {
					t.Fatalf("%q can steer the terminal", row)
				}
			}
			if c := d.frame.Cursor; c != nil && (c.X >= d.Width || c.Y >= d.Height) {
				t.Fatalf("the cursor is at %v", c.Position)
			}
		}
	})
}

func TestARequestLosesNoCharacterAtAnyWidth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := newDesk()
		d.Ruler = tui.Ruler{Method: rapid.SampledFrom([]ansi.Method{ansi.WcWidth, ansi.GraphemeWidth}).Draw(t, "method")}
		r := &deck.Request{Kind: deck.PermissionRequest}
		r.Cwd, r.Command = "/"+texts.Draw(t, "cwd"), "x"+texts.Draw(t, "command")
		width := rapid.IntRange(leastWidth, 100).Draw(t, "width")
		var shown string
		for _, l := range d.RequestBody(r, width) {
			shown += ansi.Strip(tui.Paint([]tui.Line{d.Fit(l, width)}))
		}
		bare := strings.NewReplacer(" ", "", "\t", "", "\n", "", "│", "", "┊", "").Replace
		if want := bare("in" + screen.RevealLine(r.Cwd) + screen.Reveal(r.Command)); bare(shown) != want {
			t.Fatalf("got %q, want %q", bare(shown), want)
		}
	})
}

func BenchmarkAPatchAmongAThousandSessions(b *testing.B) {
	d := newDesk()
	var board deck.Snapshot
	for i := range 1000 {
		board.Sessions = append(board.Sessions, deck.Session{ID: fmt.Sprint("s", i), Project: "app", Title: "Fix the login", State: deck.Idle, Unseen: true})
	}
	d.show(board)
	d.Update(tea.WindowSizeMsg{Width: 200, Height: 60})
	for b.Loop() {
		d.patch(deck.SessionPatch, "s7", `"activity":"done"`)
	}
}
