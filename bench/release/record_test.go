package release

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"deckd/bench/lab"
)

// reading is a route whose answer is recorded.
type reading struct {
	path  string
	holds string // shows that the answer is not empty
	drop  string // fields that follow the clock or what runs, not the store
}

// TestRecordAStore is the body of ./record-store.
func TestRecordAStore(t *testing.T) {
	name := os.Getenv("DECKD_RECORD_STORE")
	if name == "" {
		t.Skip("runs through bench/release/record-store")
	}
	fixture, hub := filepath.Join(lab.Root(), "bench/release/testdata", name), lab.New(t)
	token, readings := useEverything(hub, lab.New(t))
	hub.Eventually(func() error {
		empty := rowCounts(hub)
		maps.DeleteFunc(empty, func(_ string, count int) bool { return count > 0 })
		return lab.Unless(len(empty) == 0, "nothing has filled %v", empty)
	})
	hub.Must(os.MkdirAll(fixture, 0o750))
	hub.Deckctl("backup", "--force", filepath.Join(fixture, storeFile))

	l := unpacked(t, fixture)
	all := l.Read(l.Paths.Database()) + l.Read(l.Paths.History())
	recorded := expected{Token: token, API: map[string]any{}, Store: unlisted(l)}
	url := l.Deckd().URL
	for _, r := range readings {
		value := without(get(l, url+r.path, token), strings.Fields(r.drop))
		if recorded.API[r.path] = value; !strings.Contains(fmt.Sprint(value), r.holds) {
			t.Errorf("%s lacks %q: %v", r.path, r.holds, value)
		}
	}
	text, err := json.MarshalIndent(recorded, "", " ")
	l.Must(err)
	l.Write(filepath.Join(fixture, expectedFile), string(text)+"\n")

	host, err := os.Hostname()
	l.Must(err)
	all += string(text)
	for _, private := range []string{`"` + host + `"`, lab.Root(), l.Bin, os.Getenv("HOME") + "/"} {
		if at := strings.Index(all, private); at >= 0 {
			t.Errorf("the fixture names this machine: %q", all[max(0, at-80):min(len(all), at+80)])
		}
	}
}

// without removes fields at any depth.
func without(value any, fields []string) any {
	switch value := value.(type) {
	case map[string]any:
		for _, field := range fields {
			delete(value, field)
		}
		for _, inner := range value {
			without(inner, fields)
		}
	case []any:
		for _, inner := range value {
			without(inner, fields)
		}
	}
	return value
}
