package episode

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"deckd/actors/deck"
	"deckd/actors/episode/evidence"
)

const (
	maxReaders = 4
	bulkJobs   = 64
	// perCommit bounds the wait of a hook for the store's writer.
	perCommit = 32
)

var unreadableSession = deck.Problem{
	Code: "unreadable_episode", Warning: true, Message: "a session could not be cut into episodes, so some are missing",
	Fix: "the log names it; `deckctl eval reclassify` tries again",
}

// result is what reading one session has found.
type result struct {
	job
	source   *source
	before   Bookmark
	fresh    []*Record
	setAside bool
	took     time.Duration
}

type counts struct{ read, reclassified int }

// read reads sessions on several goroutines, and commits on this one. The caller holds reading.
func (e *Episodes) read(ctx context.Context, jobs []job) (total counts, err error) {
	if len(jobs) == 0 {
		return total, nil
	}
	if len(jobs) >= bulkJobs {
		defer e.Bulk()()
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	results := make(chan *result, perCommit)
	readers, readersCtx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range min(len(jobs), runtime.NumCPU(), maxReaders) {
		readers.Go(func() error {
			for i := taken.Add(1) - 1; i < int64(len(jobs)); i = taken.Add(1) - 1 {
				found, err := e.readSession(readersCtx, jobs[i])
				if err = cmp.Or(readersCtx.Err(), err); err != nil {
					return err
				}
				results <- found
			}
			return nil
		})
	}
	go func() { _ = readers.Wait(); close(results) }() // The error is taken below.
	var batch []*result
	for size, open := 0, true; open; {
		var found *result
		if found, open = <-results; open {
			batch, size = append(batch, found), size+max(len(found.fresh), 1)
		}
		if err == nil && len(batch) > 0 && (!open || size >= perCommit) {
			if err = e.commit(ctx, batch, &total); err != nil {
				stop()
			}
			batch, size = nil, 0
		}
	}
	return total, cmp.Or(err, readers.Wait())
}

// readSession returns only the errors of the store. Any other fault sets the session, or the episode, aside.
func (e *Episodes) readSession(ctx context.Context, job job) (_ *result, err error) {
	defer e.work.Add(1)
	found, began := &result{job: job}, time.Now()
	if found.before, err = e.Store.EpisodeBookmark(ctx, job.Session); err != nil {
		return nil, err
	}
	from := found.before.From
	if job.whole || found.before.Version != evidence.Version || found.before.Stamp.TaskEvent != "" {
		from = time.Time{}
	}
	s, err := e.source(ctx, job.Session, from)
	if err != nil {
		return nil, err
	}
	found.source = s
	if !job.whole && !job.stirred && found.before.holds(s.stamp()) {
		return found, nil
	}
	err = contained(func() error {
		return e.stories(ctx, s, func(story *deck.Story, cut *span) bool {
			e.work.Add(1)
			closers := s.witness.takeClosers(story.StartedAt, story.Boundary == deck.StillOpen)
			if err := contained(func() error {
				r, err := weigh(story, cut.expired, s.title())
				if r.Closers, r.Model = closers, s.seen.Model; err == nil {
					found.fresh = append(found.fresh, r)
				}
				return err
			}); err != nil {
				e.setAside(found, err)
			}
			return story.StartedAt.After(from)
		})
	})
	if ofTranscript(err) {
		e.setAside(found, err)
	} else if err != nil {
		return nil, err
	}
	found.took = time.Since(began)
	return found, nil
}

// holds reports whether nothing but a session's usage has changed.
func (b *Bookmark) holds(now Stamp) bool {
	now.Tokens, now.Unpriced, now.Cost = b.Stamp.Tokens, b.Stamp.Unpriced, b.Stamp.Cost
	return b.Stamp == now && b.Version == evidence.Version && !b.Open
}

func (e *Episodes) setAside(found *result, cause error) {
	found.setAside = true
	e.Problems.Report(unreadableSession, "session", found.Session, "error", cause)
}

func contained(step func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = unreadable{fmt.Errorf("panic: %v\n%s", cause, debug.Stack())}
		}
	}()
	return step()
}

// commit merges what was read with what is stored.
func (e *Episodes) commit(ctx context.Context, batch []*result, total *counts) error {
	e.writing.Lock()
	defer e.writing.Unlock()
	change := Change{Bookmarks: map[string]Bookmark{}}
	again := make([]time.Time, len(batch))
	for i, found := range batch {
		var stored []Record
		if found.before.Version != 0 {
			if err := e.Store.Episodes(ctx, Filter{Session: found.Session}, func(r *Record) { stored = append(stored, *r) }); err != nil {
				return err
			}
			slices.Reverse(stored)
		}
		again[i] = found.plan(stored, &change, total)
	}
	if err := e.save(ctx, change); err != nil {
		return err
	}
	for i, found := range batch {
		e.agenda.done(found.job, again[i], found.took)
	}
	for _, r := range change.Records {
		if r.Following == Unfollowed {
			e.repos[r.Project] = repo{stamp: e.repos[r.Project].stamp, at: e.repos[r.Project].at, news: true}
		}
	}
	if slices.ContainsFunc(change.Records, (*Record).AwaitsJudge) {
		e.tellObservers()
	}
	return nil
}

// plan adds to a change what a reading has changed, and says when the session's last episode may close by itself.
func (found *result) plan(stored []Record, change *Change, total *counts) (again time.Time) {
	s := found.source
	all, gone := merge(stored, found.fresh, found.anew)
	closeKept(all, found.fresh, s)
	charge(all, s.dossier.Usage)
	change.Gone = append(change.Gone, gone...)
	bookmark := Bookmark{Stamp: s.stamp(), Version: evidence.Version}
	if found.setAside {
		bookmark.Version = Unread
	}
	was := make(map[string]*Record, len(stored))
	for i := range stored {
		was[stored[i].ID] = &stored[i]
	}
	for _, r := range all {
		if r.settle(); slices.Contains(found.fresh, r) {
			total.read++
		}
		if old := was[r.ID]; old == nil || !r.same(old) {
			if change.Records = append(change.Records, r); old != nil && old.Category != r.Category {
				total.reclassified++
			}
		}
		bookmark.From, bookmark.Open = r.StartedAt, r.Boundary == deck.StillOpen
		if again = r.EndedAt.Add(deck.EpisodeGap); !again.After(s.now) {
			again = s.now.Add(deck.EpisodeGap)
		}
	}
	if bookmark != found.before {
		change.Bookmarks[found.Session] = bookmark
	}
	if !bookmark.Open {
		return time.Time{}
	}
	return again
}
