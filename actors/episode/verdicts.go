package episode

import (
	"context"
	"time"

	"deckd/actors/deck"
)

// MaxNote is the longest note on a label, in bytes.
const MaxNote = 4 << 10

// Label gives an episode a person's verdict. An empty one takes that away, with its note.
func (e *Episodes) Label(ctx context.Context, name string, label deck.Label, note string) (deck.Episode, error) {
	switch err := oneOf("label", label); {
	case err != nil:
		return deck.Episode{}, err
	case len(note) > MaxNote:
		return deck.Episode{}, deck.Errorf(deck.TooLarge, "a note has at most %d KiB", MaxNote>>10)
	case label == deck.NoLabel && note != "":
		return deck.Episode{}, deck.Errorf(deck.Invalid, "a note needs a label, up or down")
	}
	return e.edit(ctx, name, func(r *Record) { r.Thumb, r.Note = label, note })
}

// Tag chooses an episode's category. Without one, deckd's own choice holds again.
func (e *Episodes) Tag(ctx context.Context, name string, category deck.Category) (deck.Episode, error) {
	if err := oneOf("category", category); err != nil {
		return deck.Episode{}, err
	}
	episode, err := e.edit(ctx, name, func(r *Record) { r.Tag = category })
	if err == nil {
		e.tellObservers() // It may need a judgment by another rubric.
	}
	return episode, err
}

// Judged adds a judgment to an episode, and unparks it.
func (e *Episodes) Judged(ctx context.Context, id string, judgment deck.Judgment) error {
	_, err := e.edit(ctx, id, func(r *Record) {
		r.Judgments, r.JudgedThrough, r.ParkedFor, r.ParkedUntil = append(r.Judgments, judgment), r.EndedAt, "", time.Time{}
	})
	return err
}

// Park keeps an episode out of the backlog until a time.
func (e *Episodes) Park(ctx context.Context, id, why string, until time.Time) error {
	_, err := e.edit(ctx, id, func(r *Record) { r.ParkedFor, r.ParkedUntil = why, until.UTC() })
	return err
}

func (e *Episodes) edit(ctx context.Context, name string, change func(*Record)) (deck.Episode, error) {
	e.writing.Lock()
	defer e.writing.Unlock()
	r, err := e.find(ctx, name)
	if err != nil {
		return deck.Episode{}, err
	}
	change(&r)
	r.settle()
	episode := r.view()
	episode.Machine = e.Machine
	return episode, e.save(ctx, Change{Records: []*Record{&r}})
}
