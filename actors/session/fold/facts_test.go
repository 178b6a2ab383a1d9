package fold_test

import (
	"testing"

	"deckd/actors/deck"
)

func TestATranscriptThatIsReadLateKeepsANewerSetting(t *testing.T) {
	for setting, field := range map[string]func(*deck.Facts) *string{
		"model":  func(f *deck.Facts) *string { return &f.Model },
		"effort": func(f *deck.Facts) *string { return &f.Effort },
		"mode":   func(f *deck.Facts) *string { return &f.Mode },
	} {
		with := func(value string, e ev) ev { *field(&e.Facts) = value; return e }
		written := func(seconds int, value string) ev {
			return with(value, stamped(seconds, transcript(ev{Kind: deck.KindFacts, Facts: deck.Facts{Model: "old", Effort: "old", Mode: "old"}})))
		}
		for name, c := range map[string]struct {
			events []ev
			want   string
		}{
			"changed during the turn":  {[]ev{start, with("first", prompt), with("second", reply), written(20, "first")}, "second"},
			"changed after the turn":   {[]ev{start, with("first", prompt), with("second", reply), written(35, "third")}, "third"},
			"hooks that name none":     {[]ev{start, prompt, reply, written(20, "first")}, "first"},
			"a later turn's, and late": {[]ev{start, prompt, written(20, "first"), reply, wake, reply, written(50, "second")}, "second"},
		} {
			want := deck.Facts{Model: "old", Effort: "old", Mode: "old"}
			*field(&want) = c.want
			state, _, _, _ := play(c.events...)
			if got := state.Facts; got.Model != want.Model || got.Effort != want.Effort || got.Mode != want.Mode {
				t.Errorf("%s, %s: the facts are %+v, want %+v", setting, name, got, want)
			}
		}
	}
}
