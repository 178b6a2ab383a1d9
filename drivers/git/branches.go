package git

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"deckd/actors/deck"
	"deckd/drivers/watch"
)

const (
	settle = 50 * time.Millisecond
	// lookAgain spaces the searches in a folder that had no repository.
	lookAgain = time.Second
)

// Branches keeps each session's project and branch current.
type Branches struct {
	Placements *watch.Placements
	Reporter   watch.Reporter
}

type checkout struct {
	dir string
	repository
}

type branchWatch struct {
	files     *fsnotify.Watcher
	agenda    *watch.Agenda[string]
	bySession map[string]checkout
	users     map[string]int // of each watched git folder
}

// Serve watches the HEAD of each live session's repository.
func (b *Branches) Serve(ctx context.Context) error {
	files, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("watch repositories: %w", err)
	}
	defer files.Close()
	w := branchWatch{files, watch.NewAgenda[string](), map[string]checkout{}, map[string]int{}}
	b.Placements.Replay()
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-files.Errors:
			return err
		case <-b.Placements.Wake():
			for id, placement := range b.Placements.Take() {
				w.place(id, placement.Seat.Dir, placement.Ended)
			}
		case event := <-files.Events:
			if filepath.Base(event.Name) == "HEAD" {
				w.headMoved(filepath.Dir(event.Name))
			}
		case <-w.agenda.Ready():
			if err := b.Reporter.ReportAll(ctx, w.look()...); err != nil {
				return err
			}
		}
	}
}

func (w *branchWatch) place(id, dir string, ended bool) {
	switch known := w.bySession[id]; {
	case ended:
		w.move(id, checkout{})
		delete(w.bySession, id)
	case known.dir != dir:
		w.move(id, checkout{dir: dir})
		w.agenda.Add(id, 0)
	case known.gitDir == "":
		w.agenda.Add(id, lookAgain)
	}
}

func (w *branchWatch) headMoved(gitDir string) {
	for id, known := range w.bySession {
		if known.gitDir == gitDir {
			w.agenda.Add(id, settle)
		}
	}
}

func (w *branchWatch) look() (reports []deck.Report) {
	for _, id := range w.agenda.Take() {
		known, live := w.bySession[id]
		if !live {
			continue
		}
		found, ok := find(known.dir)
		if w.move(id, checkout{known.dir, found}); ok {
			facts := deck.Facts{Project: found.name(), Branch: found.branch()}
			reports = append(reports, watch.Report("", id, deck.Event{Kind: deck.KindFacts, Facts: facts}))
		}
	}
	return reports
}

// move changes a session's checkout. HEAD is replaced by a rename, so the watch is on its folder.
// Without a watch the branch is still read once, so a failure here is no reason to stop.
func (w *branchWatch) move(id string, to checkout) {
	from := w.bySession[id].gitDir
	w.bySession[id] = to
	if to.gitDir != "" {
		w.users[to.gitDir]++
		_ = w.files.Add(to.gitDir)
	}
	if w.users[from]--; w.users[from] <= 0 {
		delete(w.users, from)
		if from != "" {
			_ = w.files.Remove(from)
		}
	}
}
