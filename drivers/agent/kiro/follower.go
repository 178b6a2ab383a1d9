package kiro

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"deckd/actors/deck"
	"deckd/drivers/watch"
)

// follower reads the transcripts of live sessions, since no hook tells of a dialog or says how a turn ended.
type follower struct {
	Placements *watch.Placements
	Reporter   watch.Reporter
}

type followed struct {
	session string
	tail    watch.Tail
	turn
}

// serve has a watcher only while Kiro has a session.
func (f *follower) serve(ctx context.Context) (err error) {
	var files *fsnotify.Watcher
	var changes <-chan fsnotify.Event
	var faults <-chan error
	release := func() {
		if files != nil {
			files.Close()
		}
		files, changes, faults = nil, nil, nil
	}
	defer release()
	live := map[string]*followed{} // by transcript
	for f.Placements.Replay(); err == nil; {
		select {
		case <-ctx.Done():
			return nil
		case err = <-faults:
		case change := <-changes:
			if changed := live[change.Name]; changed != nil {
				err = f.Reporter.ReportAll(ctx, changed.news()...)
			}
		case <-f.Placements.Wake():
			var reports []deck.Report
			for _, p := range f.Placements.Take() {
				path := p.Seat.Transcript
				if p.Agent != Name || path == "" || p.Ended == (live[path] == nil) {
					continue
				}
				if files == nil {
					if files, err = fsnotify.NewWatcher(); err != nil {
						return fmt.Errorf("watch transcripts: %w", err)
					}
					changes, faults = files.Events, files.Errors
				}
				if p.Ended {
					_ = files.Remove(filepath.Dir(path)) // The watch ends by itself when the folder goes.
					delete(live, path)
				} else if files.Add(filepath.Dir(path)) == nil { // The file may be yet to come.
					live[path] = &followed{session: p.Session, tail: watch.Tail{Path: path}}
					reports = append(reports, live[path].news()...)
				}
			}
			if len(live) == 0 {
				release()
			}
			err = f.Reporter.ReportAll(ctx, reports...)
		}
	}
	return err
}

// news reports what the new lines change. The fold ignores what is from an earlier turn, or known from a hook.
func (f *followed) news() (reports []deck.Report) {
	before := f.turn
	f.read(&f.tail, time.Time{})
	tell := func(at time.Time, event deck.Event) {
		event.At, event.Source = at, deck.FromTranscript
		id := deck.DerivedID(at, fmt.Sprint(f.session, event.Kind, event.Status, event.Facts.Reply))
		reports = append(reports, deck.Report{ID: id, Agent: Name, Session: f.session, Events: []deck.Event{event}})
	}
	if !f.ended() && !f.askedAt.IsZero() && (!f.askedAt.Equal(before.askedAt) || len(f.asks) != len(before.asks)) {
		tell(f.askedAt, f.status())
	}
	if f.ended() && !f.endedAt.Equal(before.endedAt) {
		tell(f.endedAt, f.ending())
	}
	if f.ended() && f.reply != "" { // A reply can be written after its turn has ended.
		tell(f.endedAt, deck.Event{Kind: deck.KindFacts, Facts: deck.Facts{Reply: f.reply}})
	}
	return reports
}
