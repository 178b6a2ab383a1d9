package typing

import (
	"context"
	"slices"
	"time"

	"deckd/actors/deck"
)

// Claude Code draws a new selection a moment before Enter would take it.
const selectionLag = 300 * time.Millisecond

// request returns a dialog as deckd keeps it.
func request(dialog *deck.Dialog) *deck.Request {
	r := &deck.Request{Kind: deck.DialogRequest, Summary: dialog.Title, RequestDetail: deck.RequestDetail{
		Questions: []deck.Question{{Text: dialog.Text, Closed: true, Options: dialog.Options}}, Clipped: len(dialog.Text) > deck.PathLimit,
	}}
	if dialog.Danger != "" {
		r.Dangers = []string{dialog.Danger}
	}
	r.Fit()
	return r
}

// shows reports whether the screen has the request's dialog. A window of another width breaks its lines elsewhere,
// and an option's description may hold the time.
func (v view) shows(r *deck.Request) bool {
	if v.Dialog == nil || r == nil || len(r.Questions) != 1 {
		return false
	}
	asked, shown := r.Questions[0], request(v.Dialog).Questions[0]
	return v.Dialog.Title == r.Summary && gist(shown.Text) == gist(asked.Text) &&
		slices.EqualFunc(shown.Options, asked.Options, func(a, b deck.Option) bool { return gist(a.Label) == gist(b.Label) })
}

// Choose answers a dialog with one of its options. It presses no key unless the screen still shows the dialog and claim succeeds.
func (t *Typist) Choose(ctx context.Context, session deck.SessionDetail, r deck.Request, label string, claim func() error) error {
	k, err := t.take(ctx, session)
	if err != nil {
		return err
	}
	defer k.release()
	defer t.alert(session.ID)
	v := k.look(ctx)
	switch {
	case v.err != nil || v.scrolled:
		return deck.Errorf(deck.Conflict, "cannot answer request %s: %s", r.ID, v.blocked())
	case !v.shows(&r):
		if err := k.report(ctx, deck.Event{Kind: deck.KindResolved, RequestID: r.ID}); err != nil {
			return err
		}
		return deck.Errorf(deck.Conflict, "request %s is settled: its terminal no longer shows that dialog", r.ID)
	}
	if err := claim(); err != nil {
		return err
	}
	// From here on it runs to its end, so that a caller who leaves strands no answer.
	const patience = 8 * time.Second
	ctx = context.WithoutCancel(ctx)
	keys, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	outcome := deck.Event{Kind: deck.KindResolved, RequestID: r.ID, Answer: &deck.Answer{Decision: deck.Allow}}
	outcome.Text = k.choose(keys, v, &r, slices.IndexFunc(r.Questions[0].Options, func(o deck.Option) bool { return o.Label == label }))
	if outcome.Text != "" {
		outcome.Answer = nil
	}
	if err := k.report(ctx, outcome); err != nil || outcome.Text == "" {
		return err
	}
	return deck.Errorf(deck.Conflict, "the answer to request %s did not go through: %s", r.ID, outcome.Text)
}

// choose says what went wrong, if anything did. No key is pressed twice, since the first may only be slow.
func (k *keyboard) choose(ctx context.Context, v view, r *deck.Request, wanted int) (failure string) {
	stops := []int{wanted}
	// Some dialogs take Enter only after an arrow key, which also proves that this one listens.
	if last := len(v.Dialog.Options) - 1; v.Dialog.Selected == wanted && last > 0 {
		if stops = []int{wanted + 1, wanted}; wanted == last {
			stops[0] = wanted - 1
		}
	}
	for _, stop := range stops {
		for v.Dialog.Selected != stop {
			from, key, next := v.Dialog.Selected, deck.Down, v.Dialog.Selected+1
			if stop < from {
				key, next = deck.Up, from-1
			}
			if err := k.press(ctx, key); err != nil {
				return err.Error()
			}
			var moved bool
			v, moved = k.await(ctx, keyPatience, func(v view) bool { return v.shows(r) && v.Dialog.Selected != from })
			if !moved || v.scrolled || v.Dialog.Selected != next {
				return "the dialog changed or did not follow the arrow keys, so deckd did not press Enter"
			}
		}
	}
	deck.Sleep(ctx, selectionLag)
	if v = k.look(ctx); ctx.Err() != nil || v.scrolled || !v.shows(r) || v.Dialog.Selected != wanted {
		return "the dialog changed, so deckd did not press Enter"
	}
	if err := k.press(ctx, deck.Enter); err != nil {
		return err.Error()
	}
	if _, gone := k.await(ctx, keyPatience, func(v view) bool { return !v.shows(r) }); !gone {
		return "the dialog stayed open after Enter"
	}
	return ""
}
