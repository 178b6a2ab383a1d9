package typing

import (
	"context"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// Modes lists an agent's modes.
func (t *Typist) Modes(agent string) []deck.Mode {
	if reader := t.Readers[agent]; reader != nil {
		return reader.Modes()
	}
	return nil
}

// Mode returns the mode that a session's terminal shows, if it shows one.
func (t *Typist) Mode(ctx context.Context, session deck.SessionDetail) string {
	k, err := t.take(ctx, session)
	if err != nil {
		return ""
	}
	defer k.release()
	if v := k.look(ctx); v.Input != nil {
		return v.Input.Mode
	}
	return ""
}

// SetMode presses Shift-Tab until the screen shows the mode, or one that it has shown before.
// It does not during a turn: the way may lead through a mode that allows more, and in a permission dialog the key is an answer.
func (t *Typist) SetMode(ctx context.Context, session deck.SessionDetail, mode string) error {
	k, err := t.take(ctx, session)
	if err != nil {
		return err
	}
	defer k.release()
	refuse := func(why string) error {
		return deck.Errorf(deck.Conflict, "cannot change the mode of session %s: %s", session.ID, why)
	}
	var passed []string
	defer func() {
		if len(passed) > 0 { // Wherever it has got to. If this is lost, the agent's next event tells.
			_ = k.report(context.WithoutCancel(ctx), deck.Event{Kind: deck.KindFacts, Facts: deck.Facts{Mode: passed[len(passed)-1]}})
		}
	}()
	v, _ := k.await(ctx, turnPatience, func(v view) bool { return v.Input == nil || v.Input.Mode != "" && !v.Input.Running || !k.rests() })
	for {
		if why := v.blocked(); why != "" {
			return refuse(why)
		}
		current := v.Input.Mode
		again := slices.Contains(passed, current)
		switch passed = append(passed, current); {
		case current == mode:
			return nil
		case current == "":
			return refuse("its terminal does not show the mode")
		case again:
			return refuse("it offers only " + strings.Join(passed[slices.Index(passed, current):len(passed)-1], ", ") + ", and is in " + current)
		case v.Input.Running || !k.rests():
			return refuse("a turn is running; wait for its end, or stop it")
		}
		if err := k.press(ctx, deck.ShiftTab); err != nil {
			return err
		}
		var changed bool
		if v, changed = k.await(ctx, keyPatience, func(v view) bool {
			return v.Dialog != nil || v.Input != nil && v.Input.Mode != current && v.Input.Mode != ""
		}); !changed {
			return refuse("its terminal showed no other mode after Shift-Tab")
		}
	}
}
