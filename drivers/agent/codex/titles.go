package codex

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent"
	"deckd/drivers/process"
	"deckd/drivers/watch"
)

// titleLags space the looks after a sign that a terminal may have moved: it sets its title some time after its thread is loaded.
var titleLags = []time.Duration{100 * time.Millisecond, 500 * time.Millisecond, 2 * time.Second, 8 * time.Second}

const startingLag = time.Second

// titledThread matches as much of an id as a title shows.
var titledThread = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{5}`) })

// titles follows the terminals that deckd has started from thread to thread, as after /new. Only their titles tie the two together.
// It looks when a thread is loaded or unloaded, and when one without a terminal stirs.
type titles struct {
	agent.Host
	home       home
	placements *watch.Placements
	link       *link
}

// titled is one of those terminals.
type titled struct {
	pane    deck.Pane
	session string
}

func (t *titles) serve(ctx context.Context) error {
	files, err := newLookout(t.home)
	if err != nil {
		return err
	}
	defer files.Close()
	agenda, terminals := watch.NewAgenda[time.Time](), map[string]titled{}
	stir := func() {
		for _, lag := range titleLags {
			if due := time.Now().Add(lag); len(terminals) > 0 {
				agenda.Add(due.Truncate(lag/2), lag) // Signs that come together share their looks.
			}
		}
	}
	for t.placements.Replay(); ; {
		select {
		case <-ctx.Done():
			return nil
		case err := <-files.Errors:
			return err
		case <-files.again:
			stir()
		case <-files.Events:
			stir()
		case <-t.placements.Wake():
			if t.place(ctx, terminals) {
				stir()
			}
		case <-agenda.Ready():
			agenda.Take()
			if err := t.look(ctx, files, terminals); err != nil {
				return err
			}
			if t.anyStarting(terminals) {
				agenda.Add(time.Time{}, startingLag)
			}
		}
	}
}

// anyStarting reports whether a terminal has yet to open its thread, of which there is no sign if that has its lock already.
func (t *titles) anyStarting(terminals map[string]titled) bool {
	for _, terminal := range terminals {
		if live, running := t.Sessions.Live(terminal.session); running && live.PID == 0 && !deck.IsStartup(live.ID) {
			return true
		}
	}
	return false
}

// place reports whether anything calls for a look.
func (t *titles) place(ctx context.Context, terminals map[string]titled) (stirred bool) {
	for id, p := range t.placements.Take() {
		if p.Agent != Name {
			continue
		}
		pane := p.Seat.Pane
		known, found := terminals[pane.Terminal]
		stirred = stirred || pane.Terminal == "" || p.Ended || p.Seat.PID == 0 || known.pane != pane
		if pane.Terminal != "" && (!p.Ended || !found) {
			terminals[pane.Terminal] = titled{pane, id}
		} else if !p.Ended && t.home.hasUnloaded(id) {
			t.link.left(ctx, id)
		}
	}
	return stirred
}

func (t *titles) look(ctx context.Context, files *lookout, terminals map[string]titled) error {
	if err := files.aim(t.home.locks()); err != nil {
		return err
	}
	locks, _ := os.ReadDir(t.home.locks()) // No folder, no threads.
	for id, terminal := range terminals {
		screen, err := t.Panes.Look(ctx, terminal.pane, 0)
		if err != nil && !process.Exists(terminal.pane.PID) {
			delete(terminals, id)
		}
		shown := titledThread().FindAllString(screen.Title, -1)
		for _, lock := range locks {
			if thread, ok := strings.CutSuffix(lock.Name(), ".lock"); ok && shown != nil && strings.HasPrefix(thread, shown[len(shown)-1]) {
				if err := t.seat(ctx, terminal, thread); err != nil {
					return err
				}
			}
		}
	}
	if len(terminals) == 0 {
		return files.aim()
	}
	return nil
}

// seat puts a thread into the terminal that shows it, unless it is a subagent's or has one already.
func (t *titles) seat(ctx context.Context, terminal titled, thread string) error {
	live, running := t.Sessions.Live(thread)
	if live.Pane.Terminal != "" && live.PID != 0 || !running && thread == terminal.session {
		return nil
	}
	var reports []deck.Report
	if live.PID == 0 && !t.link.announce(ctx, thread) {
		pid := holder(ctx, t.home.lock(thread))
		if head, _ := readHead(t.home.findRollout(thread)); head.Parent != "" || !slices.Contains(process.Lineage(pid), terminal.pane.PID) {
			return nil
		}
		dir := process.Dir(pid)
		if before, _ := t.Sessions.Live(terminal.session); before.Seat.Dir != "" {
			dir = before.Seat.Dir
		}
		events := []deck.Event{{
			Kind: deck.KindStart, Source: deck.FromStatus, Offer: deck.Offering(deck.CanSend), Facts: deck.Facts{Cwd: dir},
			Seat: deck.Seat{PID: pid, AliveAt: time.Now(), Dir: dir, Transcript: t.home.findRollout(thread)},
		}, {Kind: deck.KindStatus, Source: deck.FromStatus, Status: deck.Idle}}
		if lock, err := os.Stat(t.home.lock(thread)); err == nil { // So that a first prompt that is under way still counts.
			events[0].At, events[1].At = lock.ModTime(), lock.ModTime()
		}
		reports = append(reports, watch.Report(Name, thread, events...))
	}
	if live.Pane.Terminal == "" {
		reports = append(reports, watch.Report(Name, thread, deck.Event{Kind: deck.KindFacts, Source: deck.FromTerminal, Seat: deck.Seat{Pane: terminal.pane}}))
	}
	return t.Sessions.ReportAll(ctx, reports...)
}
