package claude

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestOnlyATranscriptWithAMessageIsResumed(t *testing.T) {
	const past, opening = "6f1f4a52-0c8e-4d7b-9b1a-3d2c5e7f9a01", `{"type":"file-history-snapshot","messageId":"1"}` + "\n"
	for transcript, flag := range map[string]string{opening: "--session-id", opening + `{"type":"user","message":{}}` + "\n": "--resume"} {
		home := t.TempDir()
		project := filepath.Join(home, "projects", "app")
		if err := os.MkdirAll(project, 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(project, past+".jsonl"), []byte(transcript), 0o600); err != nil {
			t.Fatal(err)
		}
		session, words := launcher{home: home}.choose(past, grammar.Parse(nil))
		if !slices.Equal(words, []string{flag, session}) || (session == past) != (flag == "--resume") {
			t.Errorf("%q leads to %s by %q", transcript, session, words)
		}
	}
}
