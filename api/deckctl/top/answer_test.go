package top

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/tui"
	"deckd/config/paths"
)

// desk is a dashboard with a clock of its own. Its commands are never run.
type desk struct {
	*model
	clock time.Time
}

func newDesk() *desk {
	d := &desk{clock: time.Date(2026, 1, 2, 12, 0, 0, 0, time.UTC)}
	d.model = newModel(context.Background(), &cli.Env{
		Now: func() time.Time { return d.clock }, Paths: func() (paths.Paths, error) { return paths.Paths{}, errors.New("no deckd") },
	})
	d.Update(tea.WindowSizeMsg{Width: 80, Height: 24})
	return d
}

func (d *desk) show(board deck.Snapshot) {
	board.Type = deck.SnapshotPatch
	raw, _ := json.Marshal(board)
	d.Update([]tui.News{{Message: client.Message{Patch: board.Patch, Raw: raw}}})
	d.wait(0)
}

func (d *desk) patch(kind deck.PatchType, id, fields string) {
	d.Update([]tui.News{{Message: client.Message{Patch: deck.Patch{Type: kind, ID: id}, Raw: fmt.Appendf(nil, `{"id":%q,%s}`, id, fields)}}})
}

// wait first gives the dashboard the request that it has asked for.
func (d *desk) wait(span time.Duration) {
	q := &d.read.request
	if r, open := d.live.Requests[q.key]; open && q.value == nil {
		d.Update(func() { q.value, q.busy = &r, false })
	}
	d.clock = d.clock.Add(span)
	d.Update(tui.Alarm{})
}

func (d *desk) keys(names ...string) {
	named := map[string]rune{"enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "pgup": tea.KeyPgUp, "space": tea.KeySpace}
	for _, name := range names {
		if code, found := named[name]; found {
			d.Update(tea.KeyPressMsg{Code: code})
		} else {
			d.Update(tea.KeyPressMsg{Code: rune(name[0]), Text: name})
		}
	}
}

func (d *desk) shows(text string) bool { return strings.Contains(ansi.Strip(d.frame.Content), text) }

func (d *desk) want(t *testing.T, answered bool) {
	t.Helper()
	if d.Card.Answered != answered {
		t.Fatalf("answered is %v:\n%s", d.Card.Answered, ansi.Strip(d.frame.Content))
	}
}

func asking(commands ...string) *desk {
	board := deck.Snapshot{Sessions: []deck.Session{{ID: "s", State: deck.Waiting, Requests: len(commands)}}}
	for i, command := range commands {
		r := deck.Request{ID: fmt.Sprint("r", i), Session: "s", Kind: deck.PermissionRequest, Status: deck.Open, Tool: "Bash"}
		r.Command, r.Danger, r.Clipped = command, strings.HasPrefix(command, "rm"), strings.HasSuffix(command, "…")
		board.Requests = append(board.Requests, r)
	}
	d := newDesk()
	d.show(board)
	return d
}

func TestARequestTakesNoKeyUntilItCanHaveBeenRead(t *testing.T) {
	for _, key := range []string{"a", "d"} {
		d := asking("make")
		d.wait(tui.ReactionTime - time.Millisecond)
		d.keys(key)
		d.want(t, false)
		d.wait(tui.ReactionTime)
		d.keys("?", key, "esc", key)
		d.want(t, false)
		d.wait(tui.ReactionTime)
		d.Update(tea.PasteMsg{Content: key})
		d.want(t, false)
		d.keys(key)
		d.want(t, true)
	}
}

func TestAKeyMeantForOneRequestDoesNotAnswerTheNext(t *testing.T) {
	d := asking("make", "deploy")
	d.wait(time.Minute)
	d.patch(deck.RequestClosedPatch, "r0", `"status":"sent","by":"phone"`)
	d.wait(time.Second)
	if !d.shows("deploy") || !d.shows("by phone") {
		t.Fatal(d.frame.Content)
	}
	d.keys("a")
	d.want(t, false)
	d.wait(time.Second)
	d.keys("a")
	d.want(t, true)
}

func TestAHeldKeyAnswersOnce(t *testing.T) {
	d := asking("make", "deploy")
	d.wait(time.Second)
	d.keys("a")
	d.want(t, true)
	d.patch(deck.RequestClosedPatch, "r0", `"status":"sent","by":"owner"`)
	d.wait(660 * time.Millisecond) // X11's delay before a repeat
	for range 100 {
		d.keys("a")
		d.want(t, false)
		d.wait(40 * time.Millisecond)
	}
}

func TestAllowingWhatIsDangerousOrUnreadTakesASecondKey(t *testing.T) {
	long := strings.Repeat("true\n", 25) + "deploy"
	for _, command := range []string{"rm -rf /", "make …", long} {
		d := asking(command)
		d.wait(time.Second)
		d.keys("a", "y", "a")
		d.want(t, false)
		d.keys("a")
		d.wait(time.Second)
		d.keys("enter")
		d.want(t, false)
		d.keys("a")
		d.wait(time.Second)
		d.keys("y")
		d.want(t, true)
	}
	d := asking(long)
	d.wait(time.Second)
	d.keys("space", "a")
	d.want(t, true)
}

func TestTypingStaysTextWhenItsRequestIsSettled(t *testing.T) {
	d := asking("make", "deploy")
	d.wait(time.Second)
	d.keys("r", "b")
	d.patch(deck.RequestClosedPatch, "r0", `"status":"answered_at_terminal"`)
	d.wait(time.Minute)
	d.keys("a", "d", "enter")
	if d.want(t, false); !d.shows("> bad") || !d.shows("settled, so nothing was sent") {
		t.Fatal(d.frame.Content)
	}
}

func TestOnlyAMovingCritterOnTheScreenRunsAQuickTimer(t *testing.T) {
	for _, c := range []struct {
		state deck.State
		calm  bool
		key   string
		want  time.Duration
	}{{deck.Working, false, "b", beat}, {deck.Working, true, "b", ageEvery}, {deck.Working, false, "v", ageEvery}, {deck.Idle, false, "b", ageEvery}} {
		d := newDesk()
		d.Calm = c.calm
		d.show(deck.Snapshot{Sessions: []deck.Session{{ID: "s", State: c.state}}})
		if d.keys(c.key); d.Wake.Sub(d.clock) != c.want {
			t.Errorf("%+v: the next layout is due in %s", c, d.Wake.Sub(d.clock))
		}
	}
}
