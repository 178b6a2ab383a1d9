package drain_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/spool"
)

func FuzzASpooledHookReadsBack(f *testing.F) {
	f.Add([]byte("{\r\n\t\"a\": 1\n}"), int64(1_800_000_000_000_000), 7)
	f.Add([]byte("a\tb\t1\t2\t3\t\t{}"), int64(-1), -1)
	f.Fuzz(func(t *testing.T, payload []byte, micros int64, pid int) {
		spool.Parse(payload) // As a line that was torn.
		dir := t.TempDir()
		hook := deck.Hook{Agent: "claude", ID: "e", At: time.UnixMicro(micros), PID: pid, ParentPID: 1, Payload: payload, Local: true}
		err := spool.Append(dir, hook)
		text, _ := os.ReadFile(filepath.Join(dir, spool.EventsFile))
		got, ok := spool.Parse(bytes.Trim(text, "\n"))
		hook.Payload = bytes.ReplaceAll(payload, []byte("\n"), []byte(" "))
		if err != nil || !ok || fmt.Sprint(got) != fmt.Sprint(hook) || bytes.Count(text, []byte("\n")) != 2 {
			t.Errorf("%q reads as %+v (%v)", text, got, err)
		}
	})
}
