package streamdeck

import (
	"strings"
	"testing"
)

func FuzzNoKeyIsPlacedTwice(f *testing.F) {
	const appear = `{"event":"willAppear","context":"a","device":"d","payload":{"coordinates":{"column":1}}}` + "\n"
	f.Add(appear + appear + `{"event":"touchTap","context":"a"}` + "\n" + `{"event":"deviceDidDisconnect","device":"d"}`)
	f.Fuzz(func(t *testing.T, messages string) {
		app := New("", "")
		for message := range strings.Lines(messages) {
			events, _ := app.Hear([]byte(message))
			for _, event := range events {
				seen := map[string]bool{}
				for _, key := range event.Keys {
					if seen[key.ID] {
						t.Errorf("the keys are %+v", event.Keys)
					}
					seen[key.ID] = true
				}
			}
		}
	})
}
