package typing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
)

const (
	// echoPatience is how long pasted text may take to show, and a person to leave a dialog or copy mode that came in between.
	echoPatience = 20 * time.Second
	// promptPatience covers the user's own hooks, which may run ahead of deckd's.
	promptPatience = 30 * time.Second
	// commandPatience lets a command that does make a prompt show as a turn, ahead of the next message.
	commandPatience = 300 * time.Millisecond
	// An Enter that has left the text in its box for enterPatience has only broken the line.
	enterPatience, spareEnters = 2 * time.Second, 2
	// blindSpell is the longest that pastes go on without another look.
	blindSpell = 50 * time.Millisecond
	// An agent that is slower than quickEcho may be gathering pastes into one, as Claude Code 2.1.50 does, so each must show before the next.
	quickEcho = 90 * time.Millisecond
	// A slow one also shows a paste before its keys know of it, and an Enter then replaces the text. It gets as long again, up to longestLag.
	longestLag = time.Second
)

// Route looks whether a message could be typed now. If not, the note says why.
func (t *Typist) Route(ctx context.Context, session deck.SessionDetail, message deck.Message) deck.Route {
	k, err := t.take(ctx, session)
	if err != nil {
		return deck.Route{Note: err.Error()}
	}
	defer k.release()
	if why := k.obstacle(ctx); why != "" {
		return deck.Route{Note: why}
	}
	if _, shell := k.reader.(Shell); shell || isCommand(message.Text) {
		return deck.CommandRoute
	}
	return deck.TypedRoute
}

const turnRuns = "the turn is still running"

// obstacle says why a prompt cannot be typed, if it cannot.
func (k *keyboard) obstacle(ctx context.Context) string {
	switch v := k.look(ctx); {
	case v.blocked() != "":
		if v.Dialog != nil {
			k.alert(k.session.ID)
		}
		return v.blocked()
	case k.runsProgram():
		return "the shell runs a program"
	case !v.Input.Empty:
		return "there is a draft in its terminal"
	case v.Input.Running || !k.rests():
		return turnRuns
	}
	return ""
}

// Send types a message, with the outcomes of deck.Control's Send.
func (t *Typist) Send(ctx context.Context, session deck.SessionDetail, message deck.Message) error {
	k, err := t.take(ctx, session)
	if err != nil {
		return deck.Errorf(deck.Unavailable, "%v", err)
	}
	defer k.release()
	if why := k.obstacle(ctx); why != "" {
		return deck.Errorf(deck.Unavailable, "%s", why)
	}
	text := harmless(message.Text)
	if gist(text) == "" {
		return deck.Errorf(deck.Invalid, "it has no visible character")
	}
	if _, shell := k.reader.(Shell); shell {
		return k.enterLine(ctx, text)
	}
	prompted, forget := t.expect(session, text)
	defer forget()
	if err := k.fill(ctx, text, prompted); closed(prompted) {
		return nil // Someone at the terminal has pressed Enter.
	} else if err != nil {
		return err
	}
	if err := k.press(ctx, deck.Enter); err != nil {
		return fmt.Errorf("press Enter: %v", err) //nolint:errorlint // A deck.Error would say that nothing was sent.
	}
	patience := promptPatience
	if message.Route == deck.CommandRoute {
		defer t.alert(session.ID) // It may have opened a dialog.
		if _, taken := k.await(ctx, echoPatience, func(v view) bool { return !v.holds(text) }); !taken {
			return errors.New("it is still in the input box after Enter")
		}
		patience = commandPatience
	} else {
		k.insist(ctx, text, prompted)
	}
	k.release()
	select {
	case <-prompted:
		return nil
	case <-ctx.Done():
	case <-time.After(patience):
	}
	if message.Route == deck.CommandRoute {
		return nil
	}
	return errors.New("it was typed, but the agent reported no such prompt")
}

// insist presses Enter again while a box that guards against pastes still holds the text: a busy machine can stretch that guard.
func (k *keyboard) insist(ctx context.Context, text string, prompted <-chan struct{}) {
	for range spareEnters {
		_, over := k.await(ctx, enterPatience, func(v view) bool {
			return closed(prompted) || v.blocked() != "" || !v.holds(text) || v.Input.Guard == 0 || v.Input.Running || !k.rests()
		})
		if over || ctx.Err() != nil || k.press(ctx, deck.Enter) != nil {
			return
		}
	}
}

// fill pastes text, and returns once the input box holds just that and Enter would submit it.
func (k *keyboard) fill(ctx context.Context, text string, prompted <-chan struct{}) error {
	left := func(why string) error { return errors.New("it was left in the input box without Enter: " + why) }
	pastes := k.reader.Pastes(text)
	var typed strings.Builder
	var looked time.Time
	var quick bool
	var draft string
	for i, paste := range pastes {
		pasted := time.Now()
		if err := k.Panes.Paste(ctx, k.session.Pane, paste); err != nil {
			return left(err.Error())
		}
		typed.WriteString(paste)
		last := i == len(pastes)-1
		if !last && quick && time.Since(looked) < blindSpell {
			continue
		}
		// Twice, since text that repeats itself looks complete before it is.
		var before string
		var changed time.Time
		v, shown := k.await(ctx, echoPatience, func(v view) bool {
			if closed(prompted) {
				return true
			}
			if v.blocked() != "" || !v.holds(typed.String()) || last && (v.Input.Running || !k.rests()) {
				return false
			}
			if !quick && v.Input.Draft == draft && time.Since(pasted) < 3*quickEcho {
				return false
			}
			steady := v.Input.Draft == before
			if before = v.Input.Draft; !steady {
				changed = time.Now()
			}
			hold := v.Input.Guard
			if echo := changed.Sub(pasted); echo >= quickEcho {
				hold = max(hold, min(echo, longestLag))
			}
			return steady && time.Since(changed) >= hold || !last
		})
		switch looked = time.Now(); {
		case closed(prompted):
			return nil
		case shown:
			quick, draft = quick || v.Input.Draft != draft && looked.Sub(pasted) < quickEcho, v.Input.Draft
		case i == 0 && v.blocked() == "" && v.Input.Empty && !v.Input.Running && !isCommand(text):
			return deck.Errorf(deck.Unavailable, "its terminal takes no text yet")
		case v.holds(typed.String()):
			return left(cmp.Or(v.blocked(), turnRuns))
		default:
			return left(cmp.Or(v.blocked(), "the box holds other text, as when someone types there too"))
		}
	}
	return nil
}

// holds reports whether the input box shows text, or the end of it where that is too tall.
func (v view) holds(text string) bool {
	if v.Input == nil || v.Input.Empty {
		return false
	}
	// After a bare command, the agent shows what arguments it takes.
	if command := strings.TrimSpace(text); command[0] == '/' && len(strings.Fields(command)) == 1 && strings.HasPrefix(v.Input.Draft, command+"  ") {
		return true
	}
	shown, whole := legible(v.Input.Draft), legible(text)
	return v.Input.Folded || strings.HasSuffix(whole, shown) && (shown != "" || whole == "" || strings.Contains(text, "\n\n"))
}

// expectation is a typed text that its agent has yet to report as a prompt.
type expectation struct {
	session deck.SessionDetail
	gist    string
	since   time.Time
	arrived func()
}

func (t *Typist) expect(session deck.SessionDetail, text string) (prompted <-chan struct{}, forget func()) {
	arrived := make(chan struct{})
	e := &expectation{session: session, gist: gist(text), since: time.Now().Truncate(time.Millisecond), arrived: sync.OnceFunc(func() { close(arrived) })}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.expected[e] = struct{}{}
	return arrived, func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.expected, e)
	}
}

// Heard is told each prompt once it is committed. It does not block.
func (t *Typist) Heard(agent, session string, prompt deck.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if p := t.posts[session]; p != nil {
		p.prompt = prompt.Text[max(0, len(prompt.Text)-deck.TextLimit):]
	}
	for e := range t.expected {
		// A stand-in's first prompt begins the real session.
		ours := e.session.ID == session || deck.IsStartup(e.session.ID) && e.session.Agent == agent
		if ours && (prompt.At.IsZero() || !prompt.At.Before(e.since)) && gist(prompt.Text) == e.gist {
			e.arrived()
		}
	}
}

func closed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}
