package typing

import (
	"cmp"
	"context"
	"strings"
	"time"

	"deckd/actors/deck"
)

const (
	// turnPatience is how long a turn may take to show, as after a dialog that the stop has denied.
	turnPatience = 1500 * time.Millisecond
	keyPatience  = 4 * time.Second
	// restorePatience is how long after the turn's end its prompt may still come back as a draft.
	restorePatience = 150 * time.Millisecond
	clearKey        = deck.Key("C-c")
)

// Interrupt presses Esc, if the screen shows a running turn or a dialog that is part of one.
func (t *Typist) Interrupt(ctx context.Context, session deck.SessionDetail) error {
	k, err := t.take(ctx, session)
	if err != nil {
		return err
	}
	defer k.release()
	runs := func(v view) bool { return v.blocked() == "" && v.Input.Running }
	asks := func(v view) bool { return !v.scrolled && v.Dialog != nil && v.Dialog.InTurn }
	v, _ := k.await(ctx, turnPatience, func(v view) bool { return runs(v) || asks(v) || v.scrolled || k.rests() })
	if asks(v) {
		defer t.alert(session.ID)
		if err := k.press(ctx, deck.Escape); err != nil {
			return err
		}
		// Where the dialog was a subagent's, the turn goes on.
		if v, _ = k.await(ctx, keyPatience, func(v view) bool { return v.Input != nil && !v.Input.Running }); v.Input != nil && !v.Input.Running {
			return nil
		}
	}
	if runs(v) && v.Input.Inserting {
		if err := k.press(ctx, deck.Escape); err != nil {
			return err
		}
		v, _ = k.await(ctx, keyPatience, func(v view) bool { return !runs(v) || !v.Input.Inserting })
	}
	if !runs(v) {
		if k.rests() {
			return nil
		}
		return deck.Errorf(deck.Conflict, "%s", cmp.Or(v.blocked(), "its terminal shows no running turn"))
	}
	if err := k.press(ctx, deck.Escape); err != nil {
		return err
	}
	if _, ended := k.await(ctx, keyPatience, func(v view) bool { return v.blocked() == "" && !v.Input.Running }); !ended {
		return deck.Errorf(deck.Conflict, "the turn went on after Esc")
	}
	if v.Input.Empty {
		return k.clearRestored(ctx)
	}
	return nil
}

// clearRestored takes out the prompt that an early Esc puts back, which would hold up every later message. It stays in the agent's history.
func (k *keyboard) clearRestored(ctx context.Context) error {
	v, restored := k.await(ctx, restorePatience, func(v view) bool { return v.blocked() == "" && !v.Input.Empty })
	if !restored || gist(v.Input.Draft) == "" || !strings.HasSuffix(gist(k.lastPrompt(k.session.ID)), gist(v.Input.Draft)) {
		return nil
	}
	if err := k.press(ctx, clearKey); err != nil {
		return err
	}
	k.await(ctx, keyPatience, func(v view) bool { return v.Input == nil || v.Input.Empty })
	return nil
}

func (t *Typist) lastPrompt(session string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if p := t.posts[session]; p != nil {
		return p.prompt
	}
	return ""
}
