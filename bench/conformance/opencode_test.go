package conformance

import (
	"net/http"

	"deckd/bench/lab"
)

func init() {
	adapters["opencode"] = adapter{
		// The scripted model asks for quick retries, so the five that a 429 gets are soon used up.
		version: lab.OpencodeVersion, dialog: "Allow once", allowKey: "Enter", fatal: http.StatusTooManyRequests,
		install: func(l *lab.Lab) func() cli {
			opencode := l.Opencode()
			return func() cli {
				console := opencode.Open()
				return cli{
					Console:   console,
					interrupt: func() { lab.InterruptOpencode(console) },
					exit:      func() { console.PressUntil("C-d", console.Exited) },
					crash:     console.Kill,
				}
			}
		},
	}
}
