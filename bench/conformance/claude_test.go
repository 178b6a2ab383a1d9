package conformance

import (
	"net/http"

	"deckd/bench/lab"
)

func init() {
	adapters["claude"] = adapter{
		version: string(lab.CurrentClaude), dialog: "Do you want to proceed?", allowKey: "Enter", fatal: http.StatusTooManyRequests,
		install: func(l *lab.Lab) func() cli {
			l.Unreadable = true // These cases are for an agent's own routes. bench/typing has those through its terminal.
			claude := l.Claude(lab.CurrentClaude)
			return func() cli {
				console := claude.Open()
				return cli{
					Console:   console,
					interrupt: func() { console.Press("Escape") },
					exit:      func() { console.Enter("/exit") },
					crash:     console.Kill,
				}
			}
		},
	}
}
