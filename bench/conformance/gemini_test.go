package conformance

import (
	"net/http"

	"deckd/bench/lab"
)

func init() {
	adapters["gemini"] = adapter{
		dialog: "Allow once", allowKey: "Enter", fatal: http.StatusBadRequest,
		byKeyboard: true, everyday: []string{"TestLifecycle", "TestDialogsAreAnsweredByKeys"},
		install: func(l *lab.Lab) func() cli {
			gemini := l.Gemini()
			return func() cli {
				console := gemini.Open()
				return cli{
					Console:   console,
					interrupt: func() { console.Press("Escape") },
					exit:      func() { lab.QuitGemini(console) },
					crash:     console.Kill,
				}
			}
		},
	}
}
