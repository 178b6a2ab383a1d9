package fold_test

import (
	"testing"

	"deckd/actors/deck"
)

func TestATranscriptThatIsReadLateKeepsANewerMode(t *testing.T) {
	in := func(mode string, e ev) ev { e.Facts.Mode = mode; return e }
	written := func(seconds int, mode string) ev {
		return stamped(seconds, transcript(ev{Kind: deck.KindFacts, Facts: deck.Facts{Mode: mode, Model: "opus"}}))
	}
	for name, c := range map[string]struct {
		events []ev
		want   string
	}{
		"changed during the turn":  {[]ev{start, in("default", prompt), in("acceptEdits", reply), written(20, "default")}, "acceptEdits"},
		"changed after the turn":   {[]ev{start, in("default", prompt), in("acceptEdits", reply), written(35, "plan")}, "plan"},
		"hooks that name no mode":  {[]ev{start, prompt, reply, written(20, "plan")}, "plan"},
		"a later turn's, and late": {[]ev{start, prompt, written(20, "plan"), reply, wake, reply, written(50, "default")}, "default"},
	} {
		if state, _, _, _ := play(c.events...); state.Facts.Mode != c.want || state.Facts.Model != "opus" {
			t.Errorf("%s: the facts are %+v, want the mode %s", name, state.Facts, c.want)
		}
	}
}
