package gemini

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"deckd/actors/deck"
	"deckd/drivers/agent/archivetest"
)

func TestEachResponseCountsOnceHoweverOftenItIsWritten(t *testing.T) {
	const (
		prompt   = `{"id":"u","timestamp":"2026-01-01T10:00:01Z","type":"user","content":[{"text":"Count them"}]}`
		response = `{"id":"a","timestamp":"2026-01-01T10:00:02Z","type":"gemini","model":"m","content":"Looking.",` +
			`"tokens":{"input":100,"cached":40,"output":7,"thoughts":3,"tool":5}`
		part = `{"id":"b","timestamp":"2026-01-01T10:00:03Z","type":"gemini","model":"m","content":"Two.","tokens":{"input":10,"output":1}}`
	)
	dir := t.TempDir()
	for name, text := range map[string]string{
		".project_root": "/app\n",
		// A resume copies a transcript of the older kind into one of the newer.
		"chats/session-1-s.json": `{"sessionId":"s","messages":[` + prompt + "," + response + "}]}",
		"chats/session-1-s.jsonl": `{"sessionId":"s"}` + "\n" + prompt + "\n" + response + "}\n" +
			response + `,"toolCalls":[{"id":"c","name":"read_file","args":{"file_path":"/app/a.go"}}]}` + "\n{\"$rewindTo\":\"u\"}\nnot JSON\n",
		"chats/s/child.jsonl":         `{"sessionId":"child"}` + "\n" + part + "\n",
		"chats/session-2-empty.jsonl": `{"sessionId":"empty"}` + "\n",
	} {
		path := filepath.Join(dir, "tmp", "app", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	var index archivetest.Index
	if _, err := index.Sweep(Archive{dir}); err != nil {
		t.Fatal(err)
	}
	if sums := index.Sums(archivetest.BySession); len(sums) != 1 || sums["s"] != (deck.Tokens{Input: 75, CacheRead: 40, Output: 11}) {
		t.Errorf("the sums are %+v", sums)
	}
	if story, want := index.Story("s"), []string{"user: Count them", "agent: Looking.", "read_file: a.go", "| agent: Two."}; !slices.Equal(story, want) {
		t.Errorf("the story is %q, want %q", story, want)
	}
	if len(index.About) != 1 || index.About["s"].Cwd != "/app" || index.Faults() != (deck.Faults{Malformed: 1}) {
		t.Errorf("it describes %+v, with the faults %+v", index.About, index.Faults())
	}
}
