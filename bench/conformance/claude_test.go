package conformance

import (
	"net/http"

	"deckd/bench/lab"
)

func init() {
	adapters["claude"] = adapter{
		version: string(lab.CurrentClaude), dialog: "Do you want to proceed?", allowKey: "Enter", fatal: http.StatusTooManyRequests,
		install: func(l *lab.Lab) func() cli {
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
