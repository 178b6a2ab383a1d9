package board

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
)

const (
	// maxEditors bounds the work that one edit causes. Past it, a file's earliest editor is forgotten.
	maxEditors = 16
	maxShared  = 32
	fileLimit  = 160
)

type editor struct {
	session string
	at      time.Time
}

// keepCollisions carries over what the board adds to a session.
func keepCollisions(before, after *deck.SessionDetail) {
	if before != nil && after.State != deck.Ended {
		after.Collision, after.CollidesWith, after.Collisions, after.SharedFiles = before.Collision, before.CollidesWith, before.Collisions, before.SharedFiles
	}
}

// collide takes in a session's edits, and marks it and those that it shares files with.
func (b *Board) collide(before, after *deck.SessionDetail) {
	var old []deck.Edit
	if before != nil {
		old = before.Edits
	}
	if slices.Equal(old, after.Edits) {
		return
	}
	touched := []string{after.ID}
	for _, edit := range old {
		if slices.Contains(after.Edits, edit) {
			continue
		}
		editors := slices.DeleteFunc(b.editors[edit.Path], func(e editor) bool { return e.session == after.ID })
		if b.editors[edit.Path] = editors; len(editors) == 0 {
			delete(b.editors, edit.Path)
		}
		for _, other := range editors {
			touched = append(touched, other.session)
		}
	}
	for _, edit := range after.Edits {
		if slices.Contains(old, edit) {
			continue
		}
		editors := b.editors[edit.Path]
		for _, other := range editors {
			touched = append(touched, other.session)
		}
		b.editors[edit.Path] = append(editors[max(0, len(editors)+1-maxEditors):], editor{after.ID, edit.At})
	}
	for _, id := range slices.Compact(slices.Sorted(slices.Values(touched))) {
		if session := b.sessions[id]; session != nil {
			b.markCollisions(session)
		}
	}
}

func (b *Board) markCollisions(before *deck.SessionDetail) {
	after := *before
	after.Collision, after.CollidesWith, after.Collisions, after.SharedFiles = "", "", 0, nil
	for _, edit := range slices.Backward(before.Edits) {
		var shared []deck.SharedFile
		for _, other := range b.editors[edit.Path] {
			if other.session != before.ID && other.at.Sub(edit.At).Abs() <= deck.CollisionWindow {
				shared = append(shared, deck.SharedFile{File: deck.Within(before.Cwd, edit.Path), Session: other.session})
			}
		}
		if len(shared) == 0 {
			continue
		}
		slices.SortFunc(shared, func(x, y deck.SharedFile) int { return strings.Compare(x.Session, y.Session) })
		after.Collisions++
		after.Collision, after.CollidesWith = cmp.Or(after.Collision, deck.LastLine(shared[0].File, fileLimit)), cmp.Or(after.CollidesWith, shared[0].Session)
		after.SharedFiles = append(after.SharedFiles, shared[:min(len(shared), maxShared-len(after.SharedFiles))]...)
	}
	b.sessions[before.ID] = &after
	if patch := sessionPatch(b.log.last+1, before, &after); patch != nil {
		b.log.add(patch)
	}
}
