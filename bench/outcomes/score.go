package outcomes

import (
	"path/filepath"

	"deckd/actors/deck"
	"deckd/bench/lab"
)

// Scored is an episode with deckd's view of it.
type Scored struct {
	Episode
	Found deck.Episode
}

// Score starts deckd in an empty lab, on the agents' stores in another home, and finds the episodes that were acted there.
func Score(l *lab.Lab, home string, episodes []Episode) (scored []Scored) {
	l.T.Helper()
	l.Setenv("HOME", home)
	l.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(home, ".claude"))
	l.Deckd()
	bySession := map[string][]deck.Episode{}
	for _, found := range lab.JSON[[]deck.Episode](l, "eval", "ls", "--json") {
		bySession[found.Session] = append(bySession[found.Session], found)
	}
	for _, episode := range episodes {
		found := bySession[episode.Session]
		if len(found) != 1 {
			l.T.Fatalf("%s: deckd lists %d episodes of session %s, want one", episode.Scenario, len(found), episode.Session)
		}
		scored = append(scored, Scored{episode, found[0]})
	}
	return scored
}
