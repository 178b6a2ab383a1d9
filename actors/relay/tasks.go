package relay

import (
	"context"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/actors/relay/wire"
)

// SharesTask leaves out scratch tasks and portfolios where only some projects are shared, since neither belongs to one.
func (t Terms) SharesTask(task *deck.Task) bool {
	return t.SharesAll() || task.Workspace == deck.InRepo && t.SharesFolder(task.Repo)
}

// Name is this machine's on its hub.
func (r *Relay) Name() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.status.Machine
}

// StirTask takes the news that a task has changed. It never blocks.
func (r *Relay) StirTask(task deck.Task, _ []deck.TaskEvent) {
	r.mu.Lock()
	f := r.feed
	r.mu.Unlock()
	if f == nil || task.ID == "" {
		return
	}
	f.dirtyMu.Lock()
	if f.tasks.dirty == nil {
		f.tasks.dirty = map[string]*deck.Task{}
	}
	f.tasks.dirty[task.ID] = &task
	f.dirtyMu.Unlock()
	deck.Signal(f.wake)
}

// taskFeed is what a feed keeps of tasks.
type taskFeed struct {
	dirty map[string]*deck.Task // under dirtyMu
	told  []deck.Notice         // nil until the hub has been told
	due   time.Time             // of the next notice that is still the orchestrator's
}

// taskNews is nil if there is none. A notice that comes due goes with the next heartbeat.
func (f *feed) taskNews(ctx context.Context) (*wire.Tasks, error) {
	f.dirtyMu.Lock()
	dirty := f.tasks.dirty
	f.tasks.dirty = nil
	f.dirtyMu.Unlock()
	var changed []string
	for id, task := range dirty {
		if f.terms.SharesTask(task) {
			changed = append(changed, id)
		}
	}
	now := time.Now()
	if f.tasks.told == nil || !f.tasks.due.IsZero() && !f.tasks.due.After(now) {
		changed = append(changed, "")
	}
	if changed == nil || f.Needing == nil {
		return nil, nil
	}
	needing, err := f.Needing(ctx)
	notices := []deck.Notice{}
	f.tasks.due = time.Time{}
	for i := range needing {
		switch notice, _ := needing[i].Notice(); {
		case len(notices) == wire.MaxNotices || !f.terms.SharesTask(&needing[i]):
		case !notice.At.After(now):
			notices = append(notices, notice)
		case f.tasks.due.IsZero() || notice.At.Before(f.tasks.due):
			f.tasks.due = notice.At
		}
	}
	news := &wire.Tasks{Changed: changed}
	if f.tasks.told == nil || !slices.Equal(notices, f.tasks.told) {
		news.Notices, f.tasks.told = &notices, notices
	}
	return news, err
}
