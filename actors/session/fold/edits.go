package fold

import (
	"slices"

	"deckd/actors/deck"
)

// noteEdits takes the files of a call that has succeeded. The list is replaced, since views share it.
func (s *step) noteEdits(files []string) {
	if len(files) == 0 {
		return
	}
	edits := slices.DeleteFunc(slices.Clone(s.Edits), func(e deck.Edit) bool { return slices.Contains(files, e.Path) })
	for _, file := range slices.Compact(slices.Sorted(slices.Values(files))) {
		edits = bounded(edits, deck.MaxEdits, deck.Edit{Path: file, At: s.event.At})
	}
	s.Edits = edits
}

// forgetOldEdits waits for a prompt, so that whoever was away still sees a collision.
func (s *step) forgetOldEdits() {
	old := func(e deck.Edit) bool { return s.event.At.Sub(e.At) > deck.CollisionWindow }
	if slices.ContainsFunc(s.Edits, old) {
		s.Edits = slices.DeleteFunc(slices.Clone(s.Edits), old)
	}
}
