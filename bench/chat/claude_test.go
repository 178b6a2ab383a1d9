package chat

import (
	"deckd/bench/lab"
)

func init() {
	adapters["claude"] = adapter{mode: "acceptEdits", install: func(l *lab.Lab) (*lab.Agent, func(string) *lab.Console) {
		claude := l.Claude(lab.CurrentClaude)
		return claude.Agent, func(session string) *lab.Console { return claude.Open("--resume", session) }
	}}
}
