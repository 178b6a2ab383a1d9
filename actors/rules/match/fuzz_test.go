package match

import (
	"reflect"
	"testing"

	"deckd/actors/deck"
)

func FuzzAQuotedWordReadsBack(f *testing.F) {
	for _, seed := range []string{"", "plain", "it's $HOME", "~/a*", "a=b", `\"`, "#", "{a,b}", "é !"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, word string) {
		if commands, err := Plain("echo " + Quote(word)); Printable(word) && len(word) < MaxPattern && !reflect.DeepEqual(commands, [][]string{{"echo", word}}) {
			t.Errorf("%s reads as %q (%v)", Quote(word), commands, err)
		}
	})
}

func FuzzAPatternIgnoresTheSpaceAroundIt(f *testing.F) {
	for _, seed := range []string{"go test *", "git commit -m 'a b'", "edit:~/code/**/*.go", "read:../a", "fetch:*.example.com:443", "fetch:[::1]", "mcp:github/*", "Bash(ls)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, effect := range deck.RuleAllows.Values() {
			p, err := Parse(text, effect, "/home/dev")
			if err != nil || len(text) > MaxPattern-3 {
				continue
			}
			if spaced, err := Parse(" "+text+" \n", effect, "/home/dev"); err != nil || !reflect.DeepEqual(p, spaced) {
				t.Errorf("it is %+v, and with spaces %+v (%v)", p, spaced, err)
			}
		}
	})
}
