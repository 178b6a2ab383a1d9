package conformance

import (
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/bench/payload"
)

func TestTwoSessionsThatEditOneFileBothSaySo(t *testing.T) {
	eachAgent(t, func(t *testing.T, d *desk) {
		d.prompt(model.Write{Path: d.Path("notes.txt"), Text: "one\n"}, model.Say("Written."))
		d.Eventually(func() error {
			for _, request := range lab.Call(d.Lab, ops.ListRequests, ops.None{}) {
				_, _ = lab.Try(d.Lab, ops.AnswerRequest, ops.RequestAnswer{RequestRef: ops.RequestRef{ID: request.ID}, Answer: deck.Answer{Decision: deck.Allow}})
			}
			return lab.Unless(d.Exists("notes.txt"), "the file is not written")
		})
		d.AwaitDone(d.id, "Written.")

		other := payload.NewSession(d.Work, d.Getenv("CLAUDE_CONFIG_DIR"))
		edit := other.Tool("Edit", payload.Fields{"file_path": d.Path("notes.txt")})
		for _, hook := range [][]byte{other.Start(), other.Prompt("Change the notes"), edit.Pre(), edit.Post("")} {
			d.Hook(hook)
		}
		for one, another := range map[string]string{d.id: other.ID, other.ID: d.id} {
			d.AwaitSession(one, "a collision", func(s deck.SessionDetail) bool { return s.Collision == "notes.txt" && s.CollidesWith == another })
		}
		if listing := d.Deckctl("ls"); strings.Count(listing, "collides on notes.txt") != 2 {
			t.Errorf("ls gives:\n%s", listing)
		}
		d.Hook(other.End())
		d.await("no collision", func(s deck.SessionDetail) bool { return s.Collisions == 0 && s.SharedFiles == nil })
	})
}
