package usage

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"deckd/actors/deck"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

func TestOnlyAResponsesFinalUsageCountsAlsoWhileItsFileGrows(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Deckd()
	session := payload.NewSession(l.Work, l.ClaudeDir)
	l.Write(session.Transcript, "")
	l.Hook(session.Prompt("Count."))
	file, err := os.OpenFile(session.Transcript, os.O_WRONLY|os.O_APPEND, 0)
	l.Must(err)
	defer file.Close()
	row := func(output int) string {
		return fmt.Sprintf(`{"type":"assistant","sessionId":%q,"timestamp":"2026-09-01T10:00:00Z","requestId":"req_1","message":`+
			`{"id":"msg_1","model":"claude-haiku-4-5","usage":{"input_tokens":1000,"output_tokens":%d}}}`+"\n", session.ID, output)
	}
	final := row(800)
	for _, step := range []struct {
		text   string
		output int64
	}{{row(2), 2}, {row(2), 2}, {final[:len(final)-5], 2}, {final[len(final)-5:], 800}, {row(0), 800}} {
		_, err := file.WriteString(step.text)
		l.Must(err)
		if total := report(l, deck.ByDay).Total; total.Responses != 1 || total.Tokens != (deck.Tokens{Input: 1000, Output: step.output}) {
			t.Fatalf("after %q the total is %+v, want one response with %d output tokens", step.text, total, step.output)
		}
	}
	l.AwaitSession(session.ID, "the cost at $1 and $5 a million", func(s deck.SessionDetail) bool { return sameCost(s.CostUSD, 0.005) })
}

// The recordings' counters repeat, and their forks start from their parents' totals. The want is what the scripted model billed.
func TestCodexRolloutsOfFiveReleasesCountEachResponseOnce(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Deckd()
	recordings, err := filepath.Glob(filepath.Join(lab.Root(), "drivers", "agent", "codex", "testdata", "0.*", "sessions"))
	l.Must(err)
	for _, sessions := range recordings {
		l.Must(os.CopyFS(filepath.Join(l.Dir, ".codex", "sessions"), os.DirFS(sessions)))
	}
	l.Write(filepath.Join(l.Dir, ".codex", "session_index.jsonl"), `{"id":"01a2d000-0000-7000-8000-000000000000","thread_name":"Its rollout is deleted"}`+"\n")

	got := report(l, deck.BySession)
	if want := (deck.Tokens{Input: 144_600, CacheRead: 144_600, Output: 2350}); got.Total.Tokens != want || got.Total.Responses != 47 {
		t.Errorf("the total is %+v, want %+v in 47 responses", got.Total, want)
	}
	for _, row := range got.Rows {
		if first := row.Responses == 4; first != (row.Input == 7000) || row.Project != "/home/dev/app" {
			t.Errorf("a session has %+v", row)
		}
	}
	if hits := lab.JSON[[]deck.Hit](l, "history", "--json"); len(hits) != 9 || len(got.Rows) != 9 {
		t.Errorf("there are %d conversations and %d sessions with usage, want 9", len(hits), len(got.Rows))
	}
}
