package claude

import (
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/watch"
)

func TestAMissingTranscriptIsSoughtForLongOnlyOnceATurnHasBegun(t *testing.T) {
	path := filepath.Join(t.TempDir(), "late.jsonl")
	for state, want := range map[deck.State][2]time.Duration{deck.Idle: {0, time.Second}, deck.Working: {time.Minute, 2 * time.Minute}} {
		synctest.Test(t, func(t *testing.T) {
			w := transcriptWatch{Transcripts: &Transcripts{}, agenda: watch.NewAgenda[string](), bySession: map[string]*transcript{}}
			began := time.Now()
			err := w.place(t.Context(), deck.Placement{Session: "s", Agent: Name, State: state, Seat: deck.Seat{Transcript: path}})
			w.seek("s", false) // It is idle again before the file comes.
			for err == nil && w.agenda.Has("s") {
				<-w.agenda.Ready()
				err = w.look(t.Context(), w.agenda.Take()[0])
			}
			if sought := time.Since(began); err != nil || sought <= want[0] || sought > want[1] {
				t.Errorf("while %s it is sought for %s: %v", state, sought, err)
			}
		})
	}
}

func TestASettingIsDatedByItsOwnRecord(t *testing.T) {
	var reader transcriptReader
	began := time.Date(2027, 1, 1, 12, 0, 0, 0, time.UTC)
	answered := began.Add(time.Minute)
	reader.read(&record{Type: "user", At: began, Mode: "default"})
	reader.read(&record{Type: "assistant", At: answered, Effort: "high"})
	mode, rest := reader.takeFacts()
	if mode.Facts.Mode != "default" || !mode.At.Equal(began) {
		t.Errorf("a prompt gives %+v", mode)
	}
	if rest.Facts != (deck.Facts{Effort: "high"}) || !rest.At.Equal(answered) {
		t.Errorf("a reply gives %+v", rest)
	}
	reader.read(&record{Type: "permission-mode", Mode: "plan"})
	if got, _ := reader.takeFacts(); got.Facts.Mode != "plan" || !got.At.Equal(answered) {
		t.Errorf("a record without a time gives %+v", got)
	}
}
