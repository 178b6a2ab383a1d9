package typing

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"deckd/actors/deck"
	"deckd/actors/health"
)

// desk is a made-up agent, its pane and its session, for the races that a real one cannot be led into.
type desk struct {
	*Typist
	mu      sync.Mutex
	box     deck.InputBox
	dialog  *deck.Dialog
	session deck.SessionDetail
	keys    []string
	events  []deck.Event
	looks   int
	// after runs after each paste and key.
	after func(key string)
	mute  bool
	// breaks is how many Enters will only break the line.
	breaks int
}

func newDesk() *desk {
	d := &desk{after: func(string) {}}
	d.session.ID, d.session.Agent, d.session.State, d.session.Pane = "s", "agent", deck.Idle, deck.Pane{Host: deck.UserTmux, TTY: "tty"}
	d.session.Keyboard = d.Offer()
	d.Typist = New(Options{Panes: d, Sessions: d, Readers: map[string]deck.ScreenReader{"agent": reader{desk: d}}, Problems: health.New(slog.New(slog.DiscardHandler))})
	return d
}

type reader struct {
	deck.ScreenReader
	desk *desk
}

func (r reader) Read(deck.Screen) deck.Sight {
	r.desk.mu.Lock()
	defer r.desk.mu.Unlock()
	if r.desk.dialog != nil {
		return deck.Sight{Dialog: new(*r.desk.dialog)}
	}
	box := r.desk.box
	box.Empty = box.Draft == ""
	return deck.Sight{Input: &box}
}

func (reader) Pastes(prompt string) []string { return strings.SplitAfter(prompt, " ") }

func (*desk) Offer() deck.Offer { return deck.Offering(deck.CanSend) }

func (d *desk) Look(context.Context, deck.Pane, int) (deck.Screen, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.looks++
	return deck.Screen{}, nil
}

func (d *desk) Paste(_ context.Context, _ deck.Pane, text string) error {
	time.Sleep(time.Millisecond)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.box.Draft += text
	d.after(text)
	return nil
}

func (d *desk) Press(_ context.Context, _ deck.Pane, keys ...deck.Key) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch key := keys[0]; {
	case d.dialog != nil && key == deck.Enter:
		d.keys, d.dialog = append(d.keys, "chose "+d.dialog.Options[d.dialog.Selected].Label), nil
	case d.dialog != nil:
		d.dialog.Selected += map[deck.Key]int{deck.Up: -1, deck.Down: 1}[key]
	case key == deck.Enter && d.breaks > 0:
		d.breaks, d.box.Draft = d.breaks-1, d.box.Draft+"\n"
	case key == deck.Enter:
		if d.keys = append(d.keys, "sent "+d.box.Draft); !d.mute {
			d.Heard("agent", "s", deck.Event{Text: d.box.Draft, At: time.Now()})
		}
		d.box.Draft = ""
	default:
		d.keys = append(d.keys, string(key))
	}
	d.after(string(keys[0]))
	return nil
}

func (d *desk) Live(string) (deck.SessionDetail, bool) { return d.session, true }

func (d *desk) ReportAll(_ context.Context, reports ...deck.Report) error {
	d.events = append(d.events, reports[0].Events...)
	return nil
}

func (d *desk) send(t *testing.T, text string) error {
	return d.Send(t.Context(), d.session, deck.Message{Text: text, Route: deck.TypedRoute})
}

func yesOrNo(text string) *deck.Dialog {
	return &deck.Dialog{Title: "Allow?", Text: text, Options: []deck.Option{{Label: "Yes"}, {Label: "Always"}, {Label: "No"}}}
}

func TestEnterIsWithheldFromWhatComesInBetween(t *testing.T) {
	for reason, intrude := range map[string]func(*desk){
		"a dialog is open":      func(d *desk) { d.dialog = yesOrNo("rm") },
		"someone types there":   func(d *desk) { d.box.Draft += "x" },
		"turn is still running": func(d *desk) { d.box.Running = true },
	} {
		synctest.Test(t, func(t *testing.T) {
			d := newDesk()
			d.after = func(text string) {
				if text == "two" {
					intrude(d)
				}
			}
			// An error of no code says that the message is not to be sent again.
			if err := d.send(t, "one two"); !strings.Contains(fmt.Sprint(err), reason) || deck.CodeOf(err) != deck.Internal || len(d.keys) > 0 {
				t.Errorf("%s: %v, and the keys %q", reason, err, d.keys)
			}
		})
	}
}

func TestEnterIsRepeatedOnlyWhileAGuardedBoxHoldsJustTheText(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile func(*desk)
		sent      bool
	}{
		"a late guard":  {func(*desk) {}, true},
		"no guard":      {func(d *desk) { d.box.Guard = 0 }, false},
		"a dialog":      {func(d *desk) { d.dialog = yesOrNo("rm") }, false},
		"someone types": {func(d *desk) { d.box.Draft += "x" }, false},
		"it never ends": {func(d *desk) { d.breaks++ }, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			d := newDesk()
			d.box.Guard, d.breaks, d.after = time.Millisecond, 1, func(key string) {
				if key == string(deck.Enter) {
					c.meanwhile(d)
				}
			}
			if err := d.send(t, "one two"); (err == nil) != c.sent || (len(d.keys) == 1) != c.sent {
				t.Errorf("%s: %v, and the keys %q", name, err, d.keys)
			}
		})
	}
}

func TestEnterWaitsForAnAgentThatIsSlowToShowAPaste(t *testing.T) {
	for _, c := range []struct{ echo, least, most time.Duration }{
		{0, 0, 50 * time.Millisecond},
		{600 * time.Millisecond, 600 * time.Millisecond, 1200 * time.Millisecond},
		{10 * time.Second, time.Second, 1500 * time.Millisecond},
	} {
		synctest.Test(t, func(t *testing.T) {
			d := newDesk()
			d.after = func(string) { d.box.Draft = "" }
			shown := time.Now().Add(c.echo + 2*time.Millisecond)
			time.AfterFunc(time.Until(shown), func() {
				d.mu.Lock()
				defer d.mu.Unlock()
				d.box.Draft = "one"
			})
			if err := d.send(t, "one"); err != nil || time.Since(shown) < c.least || time.Since(shown) > c.most {
				t.Errorf("after an echo of %v, Enter came %v later: %v", c.echo, time.Since(shown), err)
			}
		})
	}
}

func TestOnlyTheAgentsOwnPromptConfirms(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk()
		d.mute, d.after = true, func(string) {
			d.Heard("agent", "s", deck.Event{Text: "again", At: time.Now().Add(-time.Second)})
			d.Heard("agent", "other", deck.Event{Text: "again", At: time.Now()})
			d.Heard("agent", "s", deck.Event{Text: "again and more", At: time.Now()})
		}
		if err := d.send(t, "again"); err == nil {
			t.Error("it counts as delivered")
		}
	})
}

func TestOnePaneHasOneWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk()
		var senders sync.WaitGroup
		for _, text := range []string{"a a a a", "b b b b"} {
			senders.Go(func() {
				if err := d.send(t, text); err != nil {
					t.Error(err)
				}
			})
		}
		senders.Wait()
		if slices.Sort(d.keys); !slices.Equal(d.keys, []string{"sent a a a a", "sent b b b b"}) {
			t.Errorf("the agent got %q", d.keys)
		}
	})
}

func TestADialogIsAnsweredOnlyWhileItMatches(t *testing.T) {
	for name, c := range map[string]struct {
		before, meanwhile func(*desk)
		want              string
	}{
		"rewrapped":           {before: func(d *desk) { d.dialog.Text = "ls\n-l" }, want: "chose No"},
		"another one":         {before: func(d *desk) { d.dialog.Text = "rm -r" }},
		"gone":                {before: func(d *desk) { d.dialog = nil }},
		"replaced on the way": {meanwhile: func(d *desk) { d.dialog.Text = "rm -r" }},
		"moved by a person":   {meanwhile: func(d *desk) { d.dialog.Selected = 1 }},
	} {
		synctest.Test(t, func(t *testing.T) {
			d := newDesk()
			d.dialog = yesOrNo("ls -l")
			asked, claimed := *request(d.dialog), false
			if c.before != nil {
				c.before(d)
			} else {
				d.after = func(string) { c.meanwhile(d) }
			}
			err := d.Choose(t.Context(), d.session, asked, "No", func() error { claimed = true; return nil })
			if got := strings.Join(d.keys, ", "); got != c.want || (err == nil) != (c.want != "") || claimed != (c.want != "" || c.before == nil) {
				t.Errorf("%s: the keys %q, claimed %t, %v", name, got, claimed, err)
			}
		})
	}
}

func TestEnterWaitsUntilADrawnSelectionHolds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk()
		d.dialog = yesOrNo("ls")
		pressed := map[deck.Key]time.Time{}
		d.after = func(key string) { pressed[deck.Key(key)] = time.Now() }
		err := d.Choose(t.Context(), d.session, *request(d.dialog), "No", func() error { return nil })
		if gap := pressed[deck.Enter].Sub(pressed[deck.Down]); err != nil || gap < 250*time.Millisecond {
			t.Errorf("Enter came %s after the last arrow: %v", gap, err)
		}
	})
}

func TestEscIsOnlyForARunningTurnAndSparesADraft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk()
		d.session.State, d.dialog = deck.Working, yesOrNo("ls")
		d.Observe(deck.Placement{Session: "s", Agent: "agent", Seat: deck.Seat{Pane: d.session.Pane}})
		d.Heard("agent", "s", deck.Event{Text: "the prompt"})
		if err := d.Interrupt(t.Context(), d.session); err == nil || len(d.keys) > 0 {
			t.Errorf("in a dialog: %v, and the keys %q", err, d.keys)
		}
		for draft, want := range map[string]string{"the prompt": "Escape C-c", "a new thought": "Escape"} {
			d.dialog, d.keys, d.box = nil, nil, deck.InputBox{Running: true}
			d.after = func(string) { d.box = deck.InputBox{Draft: draft} }
			if err := d.Interrupt(t.Context(), d.session); err != nil || strings.Join(d.keys, " ") != want {
				t.Errorf("with %q afterwards: %v, and the keys %q", draft, err, d.keys)
			}
		}
	})
}

func TestAPaneThatRestsIsNotLookedAt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDesk()
		go func() { _ = d.Serve(t.Context()) }()
		for range 60 {
			d.Observe(deck.Placement{Session: "s", Agent: "agent", State: deck.Idle, Seat: deck.Seat{Pane: d.session.Pane}})
			time.Sleep(time.Minute)
		}
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.looks == 0 || d.looks > 2 || len(d.events) > 0 {
			t.Errorf("%d looks in an hour, and the events %+v", d.looks, d.events)
		}
	})
}
