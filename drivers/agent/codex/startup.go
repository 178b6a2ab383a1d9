package codex

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"deckd/actors/deck"
	"deckd/drivers/agent"
	"deckd/drivers/process"
	"deckd/drivers/watch"
)

// startupPatience is how long a terminal may be without a thread before it counts as stuck on a dialog.
const startupPatience = 3 * time.Second

var (
	valueOptions = []string{
		"-c", "--config", "--enable", "--disable", "--remote", "--remote-auth-token-env", "--env", "-i", "--image", "-m", "--model",
		"--local-provider", "-p", "--profile", "-s", "--sandbox", "-C", "--cd", "--add-dir", "-a", "--ask-for-approval",
	}
	execCommands = []string{"exec", "e", "review"}
)

// isExec reports whether the process ends with its turn, and so never looks at its queue.
func isExec(pid int) bool {
	return slices.Contains(execCommands, process.Subcommand(process.Command(pid), valueOptions))
}

// startups shows a terminal that has no thread yet, as on the dialogs for folder trust and hook review.
// Nothing ties a thread to its terminal, so any thread that is loaded after the terminal began counts as its own:
// deckd may miss a dialog, but does not show one that is not there.
type startups struct {
	agent.Host
	home       home
	placements *watch.Placements
	chats      *chatter
}

// runs has a folder for each Codex process, with a lock that the process holds.
func (h home) runs() string { return h.path("tmp", "arg0-"+runtime.GOOS) }

func (s *startups) serve(ctx context.Context) error {
	files, err := newLookout(s.home)
	if err != nil {
		return err
	}
	defer files.Close()
	agenda, judged := watch.NewAgenda[struct{}](), map[string]bool{}
	for agenda.Add(struct{}{}, 0); ; {
		select {
		case <-ctx.Done():
			return nil
		case err := <-files.Errors:
			return err
		case <-files.again:
			agenda.Add(struct{}{}, 0)
		case event := <-files.Events:
			if event.Has(fsnotify.Create) && filepath.Dir(event.Name) == s.home.runs() {
				s.chats.makeWay(ctx, event.Name)
			}
			// Until the two folders exist the watch is further up, where only the folders on the way to them matter.
			if filepath.Dir(event.Name) == s.home.locks() || filepath.Ext(event.Name) == "" {
				agenda.Add(struct{}{}, 0)
			}
		case <-agenda.Ready():
			agenda.Take()
			if err := files.aim(s.home.runs(), s.home.locks()); err != nil {
				return err
			}
			reports, wait := s.look(ctx, judged)
			if wait > 0 {
				agenda.Add(struct{}{}, wait)
			}
			if err := s.Sessions.ReportAll(ctx, reports...); err != nil {
				return err
			}
		}
	}
}

// look judges each process once, and returns how long it is until the next one is old enough.
func (s *startups) look(ctx context.Context, judged map[string]bool) (reports []deck.Report, wait time.Duration) {
	loaded := s.lastLoad()
	for id, placement := range s.placements.Live() {
		if placement.Agent == Name && deck.IsStartup(id) && placement.Seat.Pane.Terminal == "" && !loaded.Before(placement.Seat.AliveAt) {
			reports = append(reports, watch.Report(Name, id, deck.Event{Kind: deck.KindEnd, Source: deck.FromStatus, Text: "started"}))
		}
	}
	runs, _ := os.ReadDir(s.home.runs()) // No folder, no processes.
	present := map[string]bool{}
	for _, run := range runs {
		lock := filepath.Join(s.home.runs(), run.Name(), ".lock")
		present[lock] = true
		info, err := run.Info()
		if err != nil || judged[lock] {
			continue
		}
		began := info.ModTime()
		if young := startupPatience - time.Since(began); young > 0 {
			wait = max(wait, min(young, startupPatience))
			continue
		}
		if judged[lock] = true; loaded.Before(began) {
			if pid := holder(ctx, lock); awaitsThread(pid, loaded) && !s.placements.Launched(Name, process.Lineage(pid)) {
				reports = append(reports, watch.Startup(Name, pid, began, process.Dir(pid)))
			}
		}
	}
	for lock := range judged {
		if !present[lock] {
			delete(judged, lock)
		}
	}
	return reports, wait
}

// lastLoad is when the newest of the loaded threads was loaded, or zero if there is none.
func (s *startups) lastLoad() (last time.Time) {
	locks, _ := os.ReadDir(s.home.locks())
	for _, lock := range locks {
		if info, err := lock.Info(); err == nil && deck.ValidID(lock.Name()) && info.ModTime().After(last) {
			last = info.ModTime()
		}
	}
	return last
}

// awaitsThread reports whether a process is a terminal whose thread would have been loaded here after it began.
func awaitsThread(pid int, loaded time.Time) bool {
	command := process.Command(pid)
	if len(command) == 0 || slices.ContainsFunc(command, func(word string) bool { return strings.HasPrefix(word, "--remote") }) {
		return false
	}
	switch word := process.Subcommand(command, valueOptions); word {
	case "", "fork":
		return true
	case "resume":
		return loaded.IsZero() // It may have joined a thread that was loaded already.
	default:
		return strings.Contains(word, " ") // A prompt; a single word could be a command that deckd does not know.
	}
}
