package kiro

import (
	"database/sql"
	"path/filepath"
	"testing"

	"deckd/drivers/agent/archivetest"
)

func FuzzAnyRowSparesTheOthers(f *testing.F) {
	const sound = `{"history":[{"user":{"timestamp":"2026-05-01T12:00:00Z","content":{"Prompt":{"prompt":"List"}}}}]}`
	f.Add(sound)
	f.Add(`{"history":[{"assistant":{"ToolUse":{"content":"a","tool_uses":[{"name":"fs_read","args":{"path":"/work/app/a"}}]}},"request_metadata":{"stream_end_timestamp_ms":1}}]}`)
	f.Fuzz(func(t *testing.T, value string) {
		dir := t.TempDir()
		path := filepath.Join(dir, "data.sqlite3")
		db, err := sql.Open("sqlite", path+"?_pragma=synchronous(off)")
		must(t, err)
		defer db.Close()
		_, err = db.Exec(`CREATE TABLE conversations_v2 (key TEXT, conversation_id TEXT, value TEXT, created_at INTEGER, updated_at INTEGER);
			INSERT INTO conversations_v2 VALUES ('/work/app', 'sound', ?, 1, 1), ('/work/app', 'any', ?, 1, 1)`, sound, value)
		must(t, err)
		wantStory(t, new(archivetest.Index), stores{root: dir, database: database(path)}, "sound", "user: List")
	})
}
