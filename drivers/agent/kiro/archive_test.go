package kiro

import (
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"testing"

	_ "modernc.org/sqlite"

	"deckd/actors/deck"
	"deckd/drivers/agent/archivetest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantStory(t *testing.T, index *archivetest.Index, s stores, session string, want ...string) {
	t.Helper()
	_, err := index.Sweep(s)
	must(t, err)
	if got := index.Story(session); !slices.Equal(got, want) || index.About[session].Cwd != "/work/app" || index.Unreadable > 0 {
		t.Errorf("%s is %q in %+v with %d unreadable, want %q", session, got, index.About[session], index.Unreadable, want)
	}
}

func TestFiles(t *testing.T) {
	s := stores{root: t.TempDir(), database: "missing"}
	for name, text := range map[string]string{
		"0a/sess_1/session.json": `{"workspacePaths":["/work/app"]}`,
		"0a/sess_1/messages.jsonl": `{"id":"1","timestamp":"2026-05-01T10:00:00Z","payload":{"type":"user","content":"Tidy up"}}
{"id":"2","timestamp":"2026-05-01T10:00:01Z","payload":{"type":"assistant","operationType":"Reasoning","content":"..."}}
{"id":"3","timestamp":"2026-05-01T10:00:02Z","payload":{"type":"tool_call","toolCallId":"a","toolName":"fs_write","args":{"command":"create","path":"/work/app/a.go"}}}
{"id":"3","timestamp":"2026-05-01T10:00:03Z","payload":{"type":"tool_call","toolCallId":"a","toolName":"fs_write","status":"completed"}}
{"id":"4","timestamp":"2026-05-01T10:00:04Z","payload":{"type":"tool_result","content":[{"text":"ok"}]}}
damage
{"id":"5","timestamp":"2026-05-01T10:00:06Z","payload":{"type":"assistant","operationType":"Say","content":"Tidy."}}
{"id":"6","timest`,
		"0a/sess_1/sub-executions/x.jsonl":     `{"timestamp":"2026-05-01T10:00:05Z","payload":{"type":"assistant","content":"A part."}}` + "\n",
		"0a/sess_1/snapshots/1/messages.jsonl": "the user's\n",
		"cli/flat.json":                        `{"cwd":"/work/app","title":null}`,
		"cli/flat.jsonl": `{"kind":"Prompt","data":{"content":[{"kind":"text","data":"List"}],"meta":{"timestamp":1777629600.5}}}
{"kind":"AssistantMessage","data":{"content":[{"kind":"thinking","data":{"text":"hm"}},{"kind":"toolUse","data":{"name":"shell","input":{"command":"ls"}}}]}}
{"kind":"ToolResults","data":{"content":[{"kind":"toolResult","data":{}}]}}
{"kind":"AssistantMessage","data":{"content":[{"kind":"text","data":"One file."}]}}
`,
	} {
		path := filepath.Join(s.sessions(), name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, []byte(text), 0o600))
	}
	index := new(archivetest.Index)
	wantStory(t, index, s, "sess_1", "user: Tidy up", "fs_write: a.go", "| agent: A part.", "agent: Tidy.")
	wantStory(t, index, s, "flat", "user: List", "shell: ls", "agent: One file.")
	if faults := index.Faults(); faults != (deck.Faults{Malformed: 1, Torn: 1}) || len(index.Responses) > 0 {
		t.Errorf("the faults are %+v, and the usage %+v", faults, index.Responses)
	}
}

func TestTheDatabaseIsOnlyRead(t *testing.T) {
	const first = `{"user":{"timestamp":"2026-05-01T12:00:00+02:00","content":{"Prompt":{"prompt":"List"}}},
		"assistant":{"ToolUse":{"content":"Looking.","tool_uses":[{"name":"execute_bash","args":{"command":"ls"}}]}},"request_metadata":null}`
	const second = `{"user":{"timestamp":null,"content":{"ToolUseResults":{}}},"assistant":{"Response":{"content":"One file."}},
		"request_metadata":{"request_start_timestamp_ms":1777629605000,"stream_end_timestamp_ms":1777629606000}}`
	for _, journal := range []string{"wal", "delete"} {
		dir := t.TempDir()
		path := filepath.Join(dir, "data.sqlite3")
		s, index := stores{root: dir, database: database(path)}, new(archivetest.Index)
		db, err := sql.Open("sqlite", path+"?_pragma=synchronous(off)&_pragma=journal_mode("+journal+")")
		must(t, err)
		_, err = db.Exec(`CREATE TABLE conversations_v2 (key TEXT, conversation_id TEXT, value TEXT, created_at INTEGER, updated_at INTEGER);
			INSERT INTO conversations_v2 VALUES ('/work/app', 'one', ?, 1, 2), ('/old', 'one', '{}', 1, 1), ('/work/app', 'bad', '{"history":[', 1, 1)`, `{"history":[`+first+`]}`)
		must(t, err)
		wantStory(t, index, s, "one", "user: List", "agent: Looking.", "execute_bash: ls")

		_, err = db.Exec(`UPDATE conversations_v2 SET value = ?, updated_at = 3 WHERE updated_at = 2`, `{"history":[`+first+","+second+`]}`)
		must(t, err)
		must(t, db.Close())
		before, _ := os.ReadFile(path)
		wantStory(t, index, s, "one", "user: List", "agent: Looking.", "execute_bash: ls", "agent: One file.")
		after, _ := os.ReadFile(path)
		if files, _ := os.ReadDir(dir); len(files) != 1 || !slices.Equal(before, after) || index.Faults().Malformed != 1 {
			t.Errorf("%s: the file has changed, or the folder holds %v, or the faults are %+v", journal, files, index.Faults())
		}
		must(t, os.WriteFile(path, []byte("This is no database at all."), 0o600))
		if _, err := index.Sweep(s); err != nil || index.Unreadable != 1 {
			t.Errorf("a damaged file gives %v, and %d unreadable", err, index.Unreadable)
		}
	}
}
