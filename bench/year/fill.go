package year

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/actors/episode"
	"deckd/actors/episode/evidence"
	"deckd/actors/journal"
	"deckd/actors/task"
	"deckd/bench/corpus"
	"deckd/drivers/store"
)

// tasksPerWave of a wave's sessions are the workers of tasks.
const tasksPerWave = 5

// fill adds what deckd would have seen of the sessions, had it run beside them.
func (s *Store) fill(ctx context.Context, model recording) error {
	db, err := store.OpenSQLite(ctx, s.Paths().Database())
	if err != nil {
		return err
	}
	s.Long = model.state.ID
	waves := s.waves(len(model.events))
	for i, w := range waves {
		batch := &journal.Batch{ReplayFrom: s.Events + 1}
		for seat := range w.sessions {
			model.copyTo(batch, w, seat)
		}
		records, events := tasksOf(w, i*tasksPerWave+1)
		s.Request, s.Task = batch.Requests[0].ID, records[0].ID
		if err = errors.Join(db.Write(ctx, batch), db.SaveTasks(ctx, records, events)); err != nil {
			break
		}
	}
	if err == nil {
		err = markRead(ctx, db)
	}
	if err = errors.Join(err, db.Close()); err != nil {
		return err
	}
	return copyEvents(ctx, s.Paths().Database(), model.events, waves)
}

// copyTo adds all of a session but its events.
func (r recording) copyTo(batch *journal.Batch, w wave, seat int) {
	session, state := w.sessions[seat], r.state
	state.ID, state.StartedAt, state.Since, state.UpdatedAt = session.ID, w.start, session.End, session.End
	state.Facts.Cwd, state.Folder = session.Dir, filepath.Base(session.Dir)
	state.Seat = deck.Seat{Dir: session.Dir, Transcript: session.Transcript}
	if state.FirstPrompt = fmt.Sprint("Mend ", corpus.Word(seat), " ", w.first); w.expired {
		state.Facts.Reply = ""
	}
	first := w.first + int64(seat)
	batch.Snapshots = append(batch.Snapshots, journal.Snapshot{State: &state, First: first, Through: first + int64((len(r.events)-1)*len(w.sessions))})
	for i, request := range r.requests {
		at, entry := w.at(i, len(r.requests)), r.audit[i]
		request.ID, request.Session, request.OpenedAt = deck.RequestID(fmt.Sprint(first, " ", i)), session.ID, at
		if w.expired {
			request.Answer = new(*request.Answer)
			request.Expire()
		}
		entry.ID, entry.At, entry.Target = deck.NewID(at), at, request.ID
		batch.Requests, batch.Audit = append(batch.Requests, request), append(batch.Audit, entry)
	}
	for i, moment := range r.moments {
		moment.Session, moment.At = session.ID, w.at(i, len(r.moments))
		batch.Moments = append(batch.Moments, moment)
	}
}

func tasksOf(w wave, firstID int) (records []task.Record, events []deck.TaskEvent) {
	kinds := []string{"task.added", "worker.started", "verify.failed", "verify.passed", "review.approved", "task.done"}
	for i, session := range w.sessions[:tasksPerWave] {
		id := strconv.Itoa(firstID + i)
		r := task.Record{Version: 1, Task: deck.Task{
			ID: id, Title: "Give upload " + id + " its own buffer", Status: deck.TaskDone, Branch: "deckd/" + id, Session: session.ID,
			Casting: deck.Casting{Agent: "claude"}, Workspace: deck.InRepo, Repo: session.Dir, Base: "main", Priority: 2,
			CostUSD: new(1.25), By: "owner", CreatedAt: w.start, StartedAt: w.start, FinishedAt: session.End, UpdatedAt: session.End,
		}}
		r.Prompt, r.Result = strings.Repeat("Find out why the upload fails, and fix the cause. ", 8), "Each upload has its own buffer now."
		r.Checks = []deck.TaskCheck{{Command: "go test ./...", Passed: true, Output: strings.Repeat("ok  \tapp/upload\t1.204s\n", 80)}}
		records = append(records, r)
		for step, kind := range kinds {
			at := w.at(step, len(kinds))
			events = append(events, deck.TaskEvent{ID: deck.NewID(at), At: at, Kind: kind, Task: id, Session: session.ID, By: "deckd"})
		}
	}
	return records, events
}

// markRead keeps deckd from cutting every session into episodes again, now that it has events.
func markRead(ctx context.Context, db *store.Store) error {
	stamps, err := db.SessionStamps(ctx)
	bookmarks, failure := db.EpisodeBookmarks(ctx)
	if err = errors.Join(err, failure); err != nil {
		return err
	}
	for session, stamp := range stamps {
		stamp.Edition = bookmarks[session].Stamp.Edition
		from := bookmarks[session].From
		if from.IsZero() {
			from = time.UnixMilli(stamp.EndedAt)
		}
		bookmarks[session] = episode.Bookmark{Stamp: stamp, Version: evidence.Version, From: from}
	}
	return db.SaveEpisodes(ctx, episode.Change{Bookmarks: bookmarks})
}
