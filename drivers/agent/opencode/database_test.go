package opencode

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"testing"
)

func TestWhatACrashLeftIsReadWithoutRebuildingItsIndex(t *testing.T) {
	live := filepath.Join(t.TempDir(), "live.db")
	writer, err := sql.Open("sqlite", live)
	if err != nil {
		t.Fatal(err)
	}
	defer writer.Close()
	if _, err := writer.Exec(`PRAGMA journal_mode = WAL; CREATE TABLE notes AS SELECT 'only in the log' AS text`); err != nil {
		t.Fatal(err)
	}
	staleIndex := bytes.Repeat([]byte{7}, 32<<10)
	for name, index := range map[string][]byte{"with an index": staleIndex, "without one": nil} {
		t.Run(name, func(t *testing.T) {
			left := filepath.Join(t.TempDir(), "left.db")
			files := map[string][]byte{"-shm": index}
			for _, suffix := range []string{"", "-wal"} {
				if files[suffix], err = os.ReadFile(live + suffix); err != nil {
					t.Fatal(err)
				}
			}
			for suffix, content := range files {
				if content == nil {
					continue
				}
				if err := os.WriteFile(left+suffix, content, 0o600); err != nil {
					t.Fatal(err)
				}
			}
			var open connections
			defer open.close()
			var text string
			err := open.view(t.Context(), database(left), func(tx *sql.Tx) error { return tx.QueryRow(`SELECT text FROM notes`).Scan(&text) })
			if err != nil || text != "only in the log" {
				t.Errorf("read %q, %v", text, err)
			}
			if after, _ := os.ReadFile(left + "-shm"); index != nil && !bytes.Equal(after, index) {
				t.Error("the index was rebuilt, which takes a lock that fails opencode's start")
			}
		})
	}
}
