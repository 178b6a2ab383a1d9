package codex

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"deckd/actors/deck"
)

// testdata/chat holds a thread that was compacted and rewound, and a fork of it. Its long texts are left out, so only its ordinals hold.
const rewound, forked = "01a2d6f3-db99-76f3-aa82-b478c74909f9", "01a2d6f3-e7b8-7a81-9c32-cd86c787a325"

var beforeFork = []string{
	"user Use four tools.", "tool Bash failed", "tool apply_patch succeeded", "tool view_image succeeded", "tool mcp__cam__shot succeeded", "reply First.",
	"notice The conversation was compacted.", "user Fail.", "error unexpected status 401", "user Be stopped.", "tool Bash not_run", "notice The turn was stopped.",
	"user Say: Kept.", "reply Kept.",
}

func readAll(t *testing.T, dir, session string, limit int) (blocks []deck.Block) {
	t.Helper()
	for before := ""; ; {
		page, err := (&chatter{home: home(dir)}).Read(t.Context(), deck.Past{Session: session}, before, limit)
		must(t, err)
		if blocks, before = append(page.Blocks, blocks...), page.Before; before == "" {
			return blocks
		}
	}
}

func story(blocks []deck.Block) (lines []string) {
	for _, block := range blocks {
		text, _, _ := strings.Cut(block.Text, " Unauthorized")
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(block.Kind, " ", text, block.Tool.Name, " ", block.Tool.Result)), " "))
	}
	return lines
}

func TestAThreadIsReadThroughItsForkAndRewindInPagesOfAnySize(t *testing.T) {
	for limit := 1; limit < 20; limit++ {
		same(t, "the fork", story(readAll(t, "testdata/chat", forked, limit)), append(slices.Clone(beforeFork), "user Say: Forked.", "reply Forked."))
	}
	blocks := readAll(t, "testdata/chat", rewound, 100)
	same(t, "its source", story(blocks), append(slices.Clone(beforeFork), "user Say: Only in the first.", "reply Only in the first."))
	image := []deck.Media{{Type: "image/png", Path: "/home/dev/app/a.png"}}
	same(t, "the images", [][]deck.Media{blocks[0].Media, blocks[3].Media}, [][]deck.Media{image, image})
	same(t, "the cards", []string{blocks[1].Tool.Command, blocks[1].Tool.Output, blocks[2].Tool.Diff, blocks[4].Tool.Input, blocks[4].Tool.Output, blocks[4].Media[0].Base64[:5]},
		[]string{"echo hi; exit 3", "hi\n", "--- b.txt\n+++ b.txt\n@@ -1 +1 @@\n-old\n+new\n", "{\n  \"zoom\": 2\n}", "Taken.", "iVBOR"})
	same(t, "the fix is named", strings.Contains(blocks[8].Text, "codex login"), true)
}

func TestDamagedArchivedAndCompressedRolloutsTellTheSame(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Mkdir(filepath.Join(dir, "archived_sessions"), 0o700))
	files, _ := filepath.Glob("testdata/chat/sessions/*/*/*/*")
	packer, _ := zstd.NewWriter(nil)
	for _, file := range files {
		text, err := os.ReadFile(file)
		must(t, err)
		head, rest, _ := strings.Cut(string(text), "\n")
		noise := `{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"Hologram","id":"h","content":7}}}` + "\r\n" + `{"timestamp":"20`
		text = []byte(head + "\n" + strings.ReplaceAll(rest, "\n", "\n"+noise))
		must(t, os.WriteFile(filepath.Join(dir, "archived_sessions", filepath.Base(file)+".zst"), packer.EncodeAll(text, nil), 0o600))
	}
	same(t, "the blocks", readAll(t, dir, forked, 5), readAll(t, "testdata/chat", forked, 100))
}

func TestRolloutsOfEachReleaseAreRead(t *testing.T) {
	for release := range recordings {
		files, _ := filepath.Glob("testdata/" + release + "/sessions/*/*/*/*")
		blocks := readAll(t, "testdata/"+release, threadOf(files[0]), 1)
		same(t, release, story(blocks), []string{
			"user Follow script 1.", "tool Bash succeeded", "tool apply_patch succeeded", "reply First reply.", "user Follow script 2.", "reply Resumed reply.",
		})
		if shell := blocks[1].Tool; shell.Command != "echo hi" || !strings.HasSuffix(shell.Output, "hi\n") || !strings.Contains(blocks[2].Tool.Diff, "+a\n") {
			t.Errorf("%s has the calls %+v", release, blocks[1:3])
		}
		turn, err := home("testdata/"+release).turnOf(t.Context(), threadOf(files[0]), blocks[0].ID)
		if unmarked := release == "0.46.0" || release == "0.98.0"; unmarked && deck.CodeOf(err) != deck.Conflict || !unmarked && len(turn) != threadIDLength {
			t.Errorf("%s has its first prompt in the turn %q: %v", release, turn, err)
		}
	}
}

// written makes a home whose one rollout has these payloads of events.
func written(t testing.TB, mode string, events ...string) string {
	dir := t.TempDir()
	lines := `{"type":"session_meta","payload":{"history_mode":"` + mode + `"}}` + "\n"
	lines += `{"type":"event_msg","payload":` + strings.Join(events, "}\n"+`{"type":"event_msg","payload":`) + "}\n"
	must(t, os.MkdirAll(filepath.Join(dir, "sessions/2027/01/02"), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, "sessions/2027/01/02/rollout-"+forked+".jsonl"), []byte(lines), 0o600))
	return dir
}

func TestWhatAnOlderReleaseRewoundIsLeftOut(t *testing.T) {
	prompt := func(text string) string { return `{"type":"user_message","message":"` + text + `"}` }
	const reply, rewind = `{"type":"agent_message","message":"Undone."}`, `{"type":"thread_rolled_back","num_turns":1}`
	dir := written(t, "legacy", prompt("One."), prompt("Two."), reply, prompt("Three."), rewind, rewind, prompt("Four."))
	same(t, "the story", story(readAll(t, dir, forked, 1)), []string{"user One.", "user Four."})
}

func TestACursorReachesOnlyItsOwnConversation(t *testing.T) {
	c := &chatter{home: "testdata/chat"}
	page, err := c.Read(t.Context(), deck.Past{Session: forked}, "", 1)
	must(t, err)
	for _, cursor := range []string{page.Before, "x", ":5", rewound + ":3", rewound + ":0", rewound + ":-1", "../../etc/passwd:1"} {
		if _, err := c.Read(t.Context(), deck.Past{Session: rewound}, cursor, 1); deck.CodeOf(err) != deck.Invalid {
			t.Errorf("%q gives %v", cursor, err)
		}
	}
	same(t, "a thread without a rollout", readAll(t, t.TempDir(), forked, 1), nil)
}

func TestAChatMakesWayOnlyForWhatMayResumeIt(t *testing.T) {
	for line, want := range map[string]bool{
		"/app resume " + forked: true, "/other -m x exec resume " + forked: true, "/app resume --last": true, "/other resume --all": true,
		"/app resume " + rewound: false, "/other resume": false, "/app": false, "/app fork " + forked: false, "/app app-server": false, "/app -m resume": false,
	} {
		if words := strings.Fields(line); mayResume(words[1:], words[0], forked, "/app") != want {
			t.Errorf("%s: want %v", line, want)
		}
	}
}

func BenchmarkNewestPageOfTenThousandMessages(b *testing.B) {
	var events []string
	for i := range 10_000 {
		events = append(events, `{"type":"token_count","info":"`+strings.Repeat("a_b ", 1000)+`"}`, fmt.Sprintf(
			`{"type":"item_completed","item":{"type":"AgentMessage","id":"m%d","content":[{"type":"Text","text":"%s"}]}}`, i, strings.Repeat("word ", 100)))
	}
	c := &chatter{home: home(written(b, paginated, events...))}
	for b.Loop() {
		page, err := c.Read(b.Context(), deck.Past{Session: forked}, "", 100)
		must(b, err)
		same(b, "blocks", len(page.Blocks), 100)
	}
}
