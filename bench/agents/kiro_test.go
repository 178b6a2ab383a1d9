package agents_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/bench/lab"
	"deckd/drivers/agent/connect"
)

// wantDiagnosis checks doctor's codes for one agent, and that neither form of its report holds a path or the word "hushed".
func wantDiagnosis(l *lab.Lab, agent string, want ...string) {
	l.T.Helper()
	report := l.Run("deckctl", "doctor", "--json").Stdout
	var codes []string
	for _, finding := range decodeFindings(l, report) {
		if strings.HasPrefix(finding.Code, agent) {
			codes = append(codes, finding.Code)
		}
	}
	text := l.Run("deckctl", "doctor").Stdout
	if !slices.Equal(codes, want) || strings.Contains(report, l.Dir) || strings.Contains(report+text, "hushed") || strings.Contains(text, "."+agent) {
		l.T.Errorf("doctor gives %q, want %q and nothing private:\n%s\n%s", codes, want, text, report)
	}
}

func decodeFindings(l *lab.Lab, report string) (findings []connect.Finding) {
	l.Must(json.Unmarshal([]byte(report), &findings))
	return findings
}

func TestKiroAndHermesAreUnmentionedWhereTheyAreNotInstalled(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Deckd()
	l.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(l.Dir, "nowhere"))
	said := l.Deckctl("setup", "--yes", "--no-service") + l.Run("deckctl", "doctor").Stdout + l.Deckctl("rules", "test", "ls")
	if said = strings.ToLower(said); !strings.Contains(said, "no agent was found") || strings.Contains(said, "kiro") || strings.Contains(said, "hermes") {
		t.Errorf("deckctl says:\n%s", said)
	}
	if said := l.Deckctl("setup", "--yes", "--no-service", "--hermes"); !strings.Contains(said, "Hermes was not found") {
		t.Errorf("asked for the plugin, setup says %q", said)
	}
	l.WantNoFile(filepath.Join(l.Dir, ".kiro"))
	l.WantNoFile(filepath.Join(l.Dir, ".hermes"))
}

func TestKiroSetupHistoryAndDoctor(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	root := filepath.Join(l.Dir, "elsewhere", ".kiro")
	l.Setenv("KIRO_HOME", root)
	session := filepath.Join(root, "sessions", "hushed-space", "sess_1")
	l.Write(filepath.Join(session, "session.json"), `{"title":"A hushed title","workspacePaths":["/hushed/app"]}`)
	l.Write(filepath.Join(session, "messages.jsonl"), `{"id":"1","timestamp":"2026-05-01T10:00:00Z","payload":{"type":"user","content":"A hushed walrus"}}`+"\nhushed damage\n")
	l.Deckd()
	if hits := lab.JSON[[]deck.Hit](l, "history", "walrus", "--json"); len(hits) != 1 || hits[0].Agent != "kiro" || hits[0].Title != "A hushed title" || hits[0].Cwd != "/hushed/app" {
		t.Errorf("history finds %+v", hits)
	}
	wantDiagnosis(l, "kiro", "kiro_hooks_missing", "kiro_stores")

	l.Deckctl("setup", "--yes", "--no-service")
	if again := l.Deckctl("setup", "--yes", "--no-service"); !strings.Contains(again, "nothing to change") {
		t.Errorf("a second setup says %q", again)
	}
	wantDiagnosis(l, "kiro", "kiro_hooks", "kiro_stores")
	files, _ := filepath.Glob(filepath.Join(root, "hooks", "*"))
	l.Write(files[0], strings.Replace(l.Read(files[0]), "Stop", "hushed", 1))
	wantDiagnosis(l, "kiro", "kiro_hooks_altered", "kiro_stores")
	l.Setenv("KIRO_HOME", "")
	l.Deckctl("setup", "--undo", "--yes", "--no-service")
	l.WantNoFile(filepath.Join(root, "hooks"))

	l.Setenv("KIRO_HOME", root)
	l.Write(files[0], "hushed")
	l.WantRefused("is not deckd's", "setup", "--yes", "--no-service")
	wantDiagnosis(l, "kiro", "kiro_hooks_blocked", "kiro_stores")
	l.Deckctl("setup", "--undo", "--yes", "--no-service")
	if kept, _ := os.ReadFile(files[0]); string(kept) != "hushed" {
		t.Errorf("the user's file now holds %q", kept)
	}
}
