package claude

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
)

const recordedChat = "44444444-1111-4111-8111-111111111111"

// recordedStory is what testdata/chat.jsonl tells. It also holds an exchange that a rewind has abandoned.
var recordedStory = []string{
	"user THINK: Hm. +image", "thinking Hm.", "tool succeeded f.txt", "tool succeeded p.png +image", "tool succeeded f.txt", "reply Done.",
	"user RUN: sleep 1; touch a; false", "tool failed sleep 1; touch a; false", "user SAY: Steered.", "reply Steered.",
	"user /greet Bob", "reply Hello Bob", "notice The conversation was compacted.", "user /compact",
	"user RUN: touch never", "tool not_run touch never", "notice The turn was stopped.",
	"user FAIL: 401", "error Failed to authenticate. API Error: 401 scripted failure",
}

func storing(t testing.TB, transcript []byte) *chatter {
	c := &chatter{home: t.TempDir()}
	dir := filepath.Join(c.home, "projects", "-home-dev-app")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, recordedChat+".jsonl"), transcript, 0o600); err != nil {
		t.Fatal(err)
	}
	return c
}

func recording(t testing.TB) []byte {
	text, err := os.ReadFile("testdata/chat.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func readAll(t *testing.T, c *chatter, session string, limit int) (blocks []deck.Block) {
	t.Helper()
	for before := ""; ; {
		page, err := c.Read(t.Context(), deck.Past{Session: session}, before, limit)
		if err != nil || len(page.Blocks) > limit+2 || before != "" && len(page.Blocks) == 0 {
			t.Fatalf("a page of %d has %d blocks: %v", limit, len(page.Blocks), err)
		}
		if blocks, before = append(page.Blocks, blocks...), page.Before; before == "" {
			return blocks
		}
	}
}

func wantStory(t *testing.T, blocks []deck.Block, want ...string) {
	t.Helper()
	var story []string
	for _, block := range blocks {
		text, _, _ := strings.Cut(block.Text, "\n")
		line := fmt.Sprint(block.Kind, " ", text, " ", block.Tool.Result, " ", block.Tool.Summary, strings.Repeat(" +image", len(block.Media)))
		if block.Open {
			line += " open"
		}
		story = append(story, strings.Join(strings.Fields(line), " "))
	}
	if !slices.Equal(story, want) {
		t.Errorf("it tells\n%q, want\n%q", story, want)
	}
}

func TestAThreadReadsTheSameInPagesOfAnySize(t *testing.T) {
	c := storing(t, recording(t))
	whole := readAll(t, c, recordedChat, 100)
	wantStory(t, whole, recordedStory...)
	if diff := whole[4].Tool.Diff; diff != "--- f.txt\n+++ f.txt\n@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n" || !strings.Contains(whole[18].Text, "claude auth login") {
		t.Errorf("the edit is %q, and the error %q", diff, whole[18].Text)
	}
	for limit := 1; limit <= len(whole); limit++ {
		if paged := readAll(t, c, recordedChat, limit); !reflect.DeepEqual(paged, whole) {
			t.Errorf("pages of %d give %+v", limit, paged)
		}
	}
}

func TestADamagedTranscriptLosesOnlyItsDamagedRecords(t *testing.T) {
	var damaged []byte
	for line := range bytes.Lines(recording(t)) {
		if bytes.Contains(line, []byte(`"stop_hook_summary"`)) { // A prompt's parent, with the next record on its line.
			damaged = append(damaged, line[:30]...)
			continue
		}
		damaged = append(append(damaged, line...), `{"type":"novel","uuid":7,"content":{}}`+"\r\n"...)
	}
	damaged = append(damaged, `{"type":"user","isSidechain":true,"uuid":"s","message":{"content":"To a subagent."}}`+"\n"+`{"type":"user","mess`...)
	for _, limit := range []int{1, 100} {
		wantStory(t, readAll(t, storing(t, damaged), recordedChat, limit), recordedStory...)
	}
}

func TestWhatATerminalWritesReadsAsItsUserSawIt(t *testing.T) {
	wantStory(t, readAll(t, storing(t, []byte(`{"type":"user","uuid":"a","parentUuid":null,"message":{"content":"Before a rewind to the start."}}
{"type":"user","uuid":"b","parentUuid":null,"message":{"content":"<bash-input>ls</bash-input>"}}
{"type":"user","uuid":"c","parentUuid":"b","message":{"content":"<bash-stdout>\u001b[1mf.txt\u001b[22m</bash-stdout><bash-stderr></bash-stderr>"}}
{"type":"user","uuid":"d","parentUuid":"c","message":{"content":[{"type":"text","text":"<ide_opened_file>f.txt</ide_opened_file>"},{"type":"text","text":"Go."}]}}
{"type":"assistant","uuid":"e","parentUuid":"d","message":{"content":[{"type":"tool_use","id":"1","name":"Bash","input":{"command":"killed"}}]}}
{"type":"user","uuid":"f","parentUuid":"e","message":{"content":"Again."}}
{"type":"user","uuid":"g","parentUuid":"f","message":{"content":"<task-notification>done</task-notification>"}}
{"type":"assistant","uuid":"h","parentUuid":"g","message":{"content":[{"type":"tool_use","id":"2","name":"Bash","input":{"command":"asked"}}]}}
`)), recordedChat, 100), "user !ls", "notice f.txt", "user Go.", "tool killed", "user Again.", "tool asked open")
}

func TestACursorThatIsNoLineOfTheConversationIsRefused(t *testing.T) {
	c := storing(t, recording(t))
	for _, cursor := range []string{"x", "0.", "-1.", "7.", "99999999.", "../../settings.json", "7./etc"} {
		if _, err := c.Read(t.Context(), deck.Past{Session: recordedChat}, cursor, 10); deck.CodeOf(err) != deck.Invalid {
			t.Errorf("%q gives %v", cursor, err)
		}
	}
	wantStory(t, readAll(t, c, "never-prompted", 10))
}

func TestAForkEndsWithItsExchange(t *testing.T) {
	c := storing(t, recording(t))
	whole, from := readAll(t, c, recordedChat, 100), deck.ChatLaunch{Launch: deck.Launch{Session: recordedChat}}
	for block, length := range map[string]int{whole[0].ID: 6, whole[6].ID: 10, whole[8].ID: 10, whole[10].ID: 12, whole[13].ID: 14, whole[17].ID: 19, "": 19} {
		fork, err := c.Fork(t.Context(), from, block)
		if err != nil {
			t.Fatal(err)
		}
		wantStory(t, readAll(t, c, fork, 100), recordedStory[:length]...)
		if text, _ := os.ReadFile(findTranscript(c.home, fork)); bytes.Contains(text, []byte(`"sessionId":"`+recordedChat)) || bytes.Contains(text, []byte("cost-state")) {
			t.Errorf("the fork has records of its source: %s", text)
		}
	}
	if _, err := c.Fork(t.Context(), from, whole[5].ID); deck.CodeOf(err) != deck.NotFound {
		t.Errorf("a fork at a reply gives %v", err)
	}
}

// BenchmarkNewestPage reads the recording, repeated as one conversation.
func BenchmarkNewestPage(b *testing.B) {
	for _, repeats := range []int{10, 1000} {
		b.Run(fmt.Sprint(repeats*len(recordedStory), " blocks"), func(b *testing.B) {
			var text []byte
			once := bytes.ReplaceAll(recording(b), []byte(`"parentUuid":null,`), nil)
			for i := range repeats {
				text = append(text, strings.NewReplacer("-4", fmt.Sprint("-4", i), "msg_", fmt.Sprint("msg_", i), "toolu_", fmt.Sprint("toolu_", i)).Replace(string(once))...)
			}
			c := storing(b, text)
			for b.Loop() {
				if page, err := c.Read(b.Context(), deck.Past{Session: recordedChat}, "", 100); err != nil || len(page.Blocks) < 100 {
					b.Fatal(len(page.Blocks), err)
				}
			}
		})
	}
}
