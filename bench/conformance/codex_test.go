package conformance

import (
	"net/http"

	"deckd/bench/lab"
)

// This is Codex on its shared server, with deckd's hooks trusted as well. bench/codex tests it outside that server.
func init() {
	adapters["codex"] = adapter{
		version: lab.CodexVersion, dialog: lab.CodexDialog, allowKey: "y", fatal: http.StatusTooManyRequests,
		install: func(l *lab.Lab) func() cli {
			codex := l.Codex()
			codex.UnloadSoon()
			return func() cli {
				server := codex.Serve()
				console := codex.Open()
				return cli{
					Console:   console,
					interrupt: func() { console.Press("Escape") },
					exit:      func() { console.Paste("/quit"); console.PressUntil("Enter", console.Exited) },
					crash:     server.Kill,
				}
			}
		},
	}
}
