package ulanzi

import (
	"encoding/json"
	"strings"
	"testing"
)

func FuzzAReceiptIsNeverAnswered(f *testing.F) {
	const at = `"uuid":"a.b","key":"1_2","actionid":"c"`
	f.Add(`{"cmd":"add",` + at + "}\n" + `{"cmd":"run",` + at + "}\n" + `{"cmd":"setactive","active":"true",` + at + "}\n" + `{"cmd":"clear","param":[{` + at + "}]}")
	f.Fuzz(func(t *testing.T, messages string) {
		app := New()
		for message := range strings.Lines(messages) {
			_, receipt := app.Hear([]byte(message))
			sent, err := json.Marshal(receipt)
			if events, again := app.Hear(sent); err != nil || (events != nil || again != nil) && !strings.Contains(string(sent), "REQUEST") {
				t.Errorf("the receipt %s is answered with %v (%v)", sent, again, err)
			}
		}
	})
}
