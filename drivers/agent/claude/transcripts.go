package claude

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"deckd/actors/deck"
	"deckd/actors/health"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/watch"
)

const (
	// transcriptSettle gathers the writes of one step, and lets its hooks arrive first.
	transcriptSettle = 50 * time.Millisecond
	// A transcript appears only with the first prompt, so each change of state starts searches for it at doubling distances.
	// Once a turn has begun they go on for longer, since the file is sure to come, however busy the machine is.
	firstSearch                  = 300 * time.Millisecond
	lastSearch, lastSearchInTurn = 2 * firstSearch, time.Minute
)

var badRecord = deck.Problem{
	Code: "bad_transcript_record", Warning: true,
	Message: "a line of a Claude Code transcript could not be read and was skipped",
	Fix:     "nothing, unless sessions show stale facts; then update deckd",
}

// Transcripts follows the live sessions' transcripts. They give context use and titles,
// the turns of sessions without hooks, and the endings that older versions fire no hook for.
type Transcripts struct {
	Home       string // Claude Code's folder
	Placements *watch.Placements
	Reporter   watch.Reporter
	Problems   *health.Problems
	Prompted   func(session, text string)
	// Passed names the sessions that have had a turn too short to change their state.
	Passed <-chan string
}

type transcript struct {
	named  string // the path that a hook gave, if any
	tail   *watch.Tail
	reader transcriptReader
	pause  time.Duration // before the latest search
	turned bool          // a turn has begun
}

type transcriptWatch struct {
	*Transcripts
	files     *fsnotify.Watcher
	agenda    *watch.Agenda[string]
	bySession map[string]*transcript
	byPath    map[string]string
}

// Serve watches the transcripts.
func (t *Transcripts) Serve(ctx context.Context) error {
	files, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("watch transcripts: %w", err)
	}
	defer files.Close()
	w := transcriptWatch{t, files, watch.NewAgenda[string](), map[string]*transcript{}, map[string]string{}}
	t.Placements.Replay()
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-files.Errors:
			return err
		case <-t.Placements.Wake():
			for _, placement := range t.Placements.Take() {
				if err := w.place(ctx, placement); err != nil {
					return err
				}
			}
		case id := <-t.Passed:
			w.seek(id, true)
		case event := <-files.Events:
			if id, ok := w.byPath[event.Name]; ok {
				w.agenda.Add(id, transcriptSettle)
			}
		case <-w.agenda.Ready():
			for _, id := range w.agenda.Take() {
				if err := w.look(ctx, id); err != nil {
					return err
				}
			}
		}
	}
}

func (w *transcriptWatch) place(ctx context.Context, placement deck.Placement) error {
	id, named := placement.Session, placement.Seat.Transcript
	if placement.Agent != Name {
		return nil
	}
	known := w.bySession[id]
	if known == nil {
		known = &transcript{}
		w.bySession[id] = known
		w.agenda.Add(id, transcriptSettle)
	}
	if known.named = named; known.tail != nil && named != "" && named != known.tail.Path {
		w.detach(known)
	}
	if placement.Ended {
		err := w.look(ctx, id) // A short run ends before its transcript has been read.
		w.detach(known)
		delete(w.bySession, id)
		return err
	}
	w.seek(id, placement.State == deck.Working || placement.State == deck.Waiting)
	return nil
}

func (w *transcriptWatch) seek(id string, turned bool) {
	if known := w.bySession[id]; known != nil && known.tail == nil {
		known.pause, known.turned = firstSearch, known.turned || turned
		w.agenda.Add(id, known.pause)
	}
}

func (w *transcriptWatch) detach(known *transcript) {
	if known.tail != nil {
		_ = w.files.Remove(known.tail.Path) // The watch ends by itself when the file goes.
		delete(w.byPath, known.tail.Path)
		known.tail = nil
	}
}

func (w *transcriptWatch) locate(id string, known *transcript) string {
	if known.named == "" {
		return findTranscript(w.Home, id)
	} else if isFile(known.named) {
		return filepath.Clean(known.named)
	}
	return ""
}

func (w *transcriptWatch) look(ctx context.Context, id string) error {
	known := w.bySession[id]
	if known == nil {
		return nil
	}
	if known.tail == nil {
		path := w.locate(id, known)
		if path == "" {
			if known.pause *= 2; known.pause <= lastSearch || known.turned && known.pause <= lastSearchInTurn {
				w.agenda.Add(id, known.pause)
			}
			return nil
		}
		known.tail, w.byPath[path] = &watch.Tail{Path: path}, id
	}
	// Added each time, since a file that was replaced has lost its watch.
	if err := w.files.Add(known.tail.Path); err != nil && !os.IsNotExist(err) && !os.IsPermission(err) {
		return fmt.Errorf("watch a transcript: %w", err)
	}

	var reports []deck.Report
	more, err := known.tail.Read(func(line []byte) {
		var r record
		if err := jsonl.Tolerant(line, &r); err != nil {
			w.Problems.Report(badRecord, "session", id)
		} else if events := known.reader.read(&r); len(events) > 0 && r.At.Unix() > 0 {
			for i := range events {
				events[i].At, events[i].Source = r.At, deck.FromTranscript
				if events[i].Kind == deck.KindPrompt {
					w.Prompted(id, events[i].Text)
				}
			}
			reports = append(reports, deck.Report{ID: deck.DerivedID(r.At, id+r.UUID+r.ToolUseID), Agent: Name, Session: id, Events: events})
		}
	})
	mode, facts := known.reader.takeFacts()
	if mode.Facts.Mode != "" {
		reports = append(reports, watch.Report(Name, id, mode))
	}
	facts.Seat.Transcript = known.tail.Path
	if err != nil {
		w.detach(known) // Gone or unreadable: the next change of state looks again.
	} else if more {
		w.agenda.Add(id, 0)
	}
	return w.Reporter.ReportAll(ctx, append(reports, watch.Report(Name, id, facts))...)
}
