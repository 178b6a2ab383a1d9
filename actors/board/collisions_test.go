package board_test

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"deckd/actors/board"
	"deckd/actors/deck"
)

func TestSessionsCollideExactlyWhenTheyShareARecentEdit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		b, edits := board.New(), map[string][]deck.Edit{}
		for range rapid.IntRange(1, 30).Draw(t, "steps") {
			id := rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "id")
			s := session(id, rapid.SampledFrom([]deck.State{deck.Idle, deck.Working, deck.Ended}).Draw(t, "state"))
			if s.Cwd, s.Edits = "/app", edits[id]; s.State == deck.Ended || rapid.Bool().Draw(t, "new edits") {
				s.Edits = nil
				for _, file := range []string{"/app/x", "/app/y", "/z"} {
					if hour := rapid.Int64Range(0, 4).Draw(t, "hour"); hour > 0 && s.State != deck.Ended {
						s.Edits = append(s.Edits, deck.Edit{Path: file, At: time.Unix(hour*3600, 0)})
					}
				}
			}
			edits[id] = s.Edits
			b.Update(s, nil)

			for _, live := range b.Sessions() {
				var want []deck.SharedFile
				files := map[string]bool{}
				for _, own := range slices.Backward(edits[live.ID]) {
					for _, other := range []string{"a", "b", "c"} {
						if other != live.ID && slices.ContainsFunc(edits[other], func(e deck.Edit) bool { return e.Path == own.Path && e.At.Sub(own.At).Abs() <= 2*time.Hour }) {
							name := map[string]string{"/app/x": "x", "/app/y": "y", "/z": "/z"}[own.Path]
							want, files[name] = append(want, deck.SharedFile{File: name, Session: other}), true
						}
					}
				}
				got, _ := b.Session(live.ID)
				first := append(want, deck.SharedFile{})[0]
				if !slices.Equal(got.SharedFiles, want) || got.Collisions != len(files) || got.Collision != first.File || got.CollidesWith != first.Session {
					t.Fatalf("%s has %+v, want %+v", live.ID, got, want)
				}
			}
		}
	})
}
