package gemini

import (
	"context"
	"fmt"
	"strings"

	"github.com/fsnotify/fsnotify"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/watch"
)

// turns follows a transcript for as long as a turn runs, since one that is cancelled fires no hook.
type turns struct {
	Placements *watch.Placements
	Reporter   watch.Reporter
}

type turn struct {
	session string
	tail    watch.Tail
}

// Serve opens no watcher until a session of Gemini CLI has a turn.
func (t *turns) Serve(ctx context.Context) error {
	t.Placements.Replay()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-t.Placements.Wake():
		}
		for _, placement := range t.Placements.Take() {
			if inTurn(placement) {
				if err := t.follow(ctx); err != nil {
					return err
				}
				break
			}
		}
	}
}

func inTurn(p deck.Placement) bool {
	return p.Agent == Name && !p.Ended && p.Seat.Transcript != "" && (p.State == deck.Working || p.State == deck.Waiting)
}

// follow returns when no turn is left.
func (t *turns) follow(ctx context.Context) error {
	files, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("watch transcripts: %w", err)
	}
	defer files.Close()
	running := map[string]*turn{} // by transcript
	for t.Placements.Replay(); err == nil; {
		select {
		case <-ctx.Done():
			return nil
		case err = <-files.Errors:
		case event := <-files.Events:
			if changed := running[event.Name]; changed != nil {
				err = t.read(ctx, changed)
			}
		case <-t.Placements.Wake():
			if err = t.place(ctx, files, running); len(running) == 0 {
				return err
			}
		}
	}
	return err
}

func (t *turns) place(ctx context.Context, files *fsnotify.Watcher, running map[string]*turn) error {
	for _, placement := range t.Placements.Take() {
		path := placement.Seat.Transcript
		switch known := running[path]; {
		case known != nil && known.session == placement.Session && !inTurn(placement):
			_ = files.Remove(path) // The watch ends by itself when the file goes.
			delete(running, path)
		case known == nil && inTurn(placement) && files.Add(path) == nil: // Else its next change tries again.
			running[path] = &turn{placement.Session, watch.Tail{Path: path}}
			if err := t.read(ctx, running[path]); err != nil {
				return err
			}
		}
	}
	return nil
}

// read reports how the turn stands after the new lines.
func (t *turns) read(ctx context.Context, turn *turn) error {
	var ended record
	told := deck.Event{Kind: deck.KindFacts, Source: deck.FromTranscript}
	for more := true; more; {
		more, _ = turn.tail.Read(func(line []byte) { // A file that is gone tells nothing, and the hooks go on.
			var r record
			switch {
			case jsonl.Decode(line, &r) != nil:
			case r.responded():
				told.At, told.Facts = r.At, r.facts()
			case r.Type == notice && strings.HasPrefix(string(r.Content), "Request cancelled"):
				ended = r
			}
		})
	}
	var reports []deck.Report
	if told.Facts != (deck.Facts{}) {
		reports = append(reports, watch.Report(Name, turn.session, told))
	}
	if ended.At.Unix() > 0 { // The fold ignores one from an earlier turn.
		reports = append(reports, deck.Report{
			ID: deck.DerivedID(ended.At, turn.session+ended.ID), Agent: Name, Session: turn.session,
			Events: []deck.Event{{Kind: deck.KindInterrupt, At: ended.At, Source: deck.FromTranscript}},
		})
	}
	return t.Reporter.ReportAll(ctx, reports...)
}
