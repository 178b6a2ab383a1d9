package claude

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"deckd/actors/deck"
	"deckd/drivers/agent"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/process"
	"deckd/drivers/watch"
)

const (
	// statusSettle skips the states that a session file shows only in passing.
	statusSettle = 100 * time.Millisecond
	// wakeSettle takes its place for the idle between a subagent's end and its parent's next turn, which a busy machine stretches.
	wakeSettle = 1500 * time.Millisecond
	// startupPatience is how long a process may be without a session before it counts as stuck on a dialog.
	startupPatience = 2 * time.Second
	// The folder is Claude Code's to make, so until then deckd can only look for it.
	lookForFolder = time.Second
	maxFileBytes  = 64 << 10
)

// Statuses follows sessions/<pid>.json, which every running Claude Code keeps. It finds the sessions
// that have no hooks, and reports the changes that hooks miss.
type Statuses struct {
	Home       string // Claude Code's folder
	Placements *watch.Placements
	Reporter   watch.Reporter
	Sessions   agent.Sessions
	// Lead is agent.Host.PromptLead.
	Lead func(usual time.Duration) time.Duration
	// Passed leads to Transcripts.Passed.
	Passed chan<- string
}

type sessionFile struct {
	Session    string `json:"sessionId"`
	Cwd        string `json:"cwd"`
	Version    string `json:"version"`
	Name       string `json:"name"`
	NameSource string `json:"nameSource"`
	ProcStart  string `json:"procStart"`
	StartedAt  int64  `json:"startedAt"`
	Status     string `json:"status"`
	StatusAt   int64  `json:"statusUpdatedAt"`
	WaitingFor string `json:"waitingFor"`
	Socket     string `json:"messagingSocketPath"`
	Entrypoint string `json:"entrypoint"`
	// PeerProtocol is set by the releases that are known to write a status.
	PeerProtocol int `json:"peerProtocol"`
}

var states = map[string]deck.State{
	"busy": deck.Working, "waiting": deck.Waiting, "idle": deck.Idle,
	"shell": deck.Idle, // idle, with a command running in the background
}

type statusWatch struct {
	*Statuses
	dir    string
	agenda *watch.Agenda[int]
	// doubts holds the sessions whose file outlasts an answer. It does not change for a second dialog that was queued behind the first.
	doubts *watch.Agenda[string]
	known  map[int]sessionFile
	// keys has each process's <pid>.<hash>.key, which appears ahead of any start-up dialog.
	keys map[int]string
}

// Serve watches the folder.
func (s *Statuses) Serve(ctx context.Context) error {
	files, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("watch Claude Code's sessions: %w", err)
	}
	defer files.Close()
	for ctx.Err() == nil {
		w := statusWatch{s, filepath.Join(s.Home, "sessions"), watch.NewAgenda[int](), watch.NewAgenda[string](), map[int]sessionFile{}, map[int]string{}}
		if err = files.Add(w.dir); err == nil {
			err = w.follow(ctx, files)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		s.Placements.DropEnded()
		deck.Sleep(ctx, lookForFolder)
	}
	return nil
}

// follow returns nil when the folder is removed.
func (w *statusWatch) follow(ctx context.Context, files *fsnotify.Watcher) error {
	entries, err := os.ReadDir(w.dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		w.touched(entry.Name(), 0)
	}
	for {
		var reports []deck.Report
		select {
		case <-ctx.Done():
			return nil
		case err := <-files.Errors:
			return err
		case event := <-files.Events:
			if event.Name == w.dir && event.Has(fsnotify.Remove|fsnotify.Rename) {
				return nil
			}
			w.touched(filepath.Base(event.Name), statusSettle)
		case <-w.Placements.Wake():
			for _, placement := range w.Placements.Take() {
				w.placed(placement)
			}
		case <-w.agenda.Ready():
			for _, pid := range w.agenda.Take() {
				reports = append(reports, w.look(pid)...)
			}
		case <-w.doubts.Ready():
			live := w.Placements.Live()
			for _, id := range w.doubts.Take() {
				pid := live[id].Seat.PID
				if reports = append(reports, w.look(pid)...); w.contradicts(live[id]) && !w.agenda.Has(pid) {
					reports = append(reports, statusReport(id, deck.Event{Kind: deck.KindStatus, Status: deck.Waiting, Text: w.known[pid].WaitingFor}))
				}
			}
		}
		if err := w.Reporter.ReportAll(ctx, reports...); err != nil {
			return err
		}
	}
}

func (w *statusWatch) placed(placement deck.Placement) {
	if w.contradicts(placement) {
		w.doubts.Add(placement.Session, agent.AnswerLag)
	} else {
		w.doubts.Drop(placement.Session)
	}
}

func (w *statusWatch) contradicts(placement deck.Placement) bool {
	file := w.known[placement.Seat.PID]
	return file.Session == placement.Session && file.Status == "waiting" && placement.State == deck.Working
}

func (w *statusWatch) touched(name string, delay time.Duration) {
	number, rest, _ := strings.Cut(name, ".")
	if pid, err := strconv.Atoi(number); err == nil && pid > 0 {
		if strings.HasSuffix(rest, ".key") {
			w.keys[pid] = name
		}
		w.agenda.Add(pid, delay)
	}
}

func (w *statusWatch) look(pid int) []deck.Report {
	path := filepath.Join(w.dir, strconv.Itoa(pid)+".json")
	text, err := watch.ReadFile(path, maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return w.lookAtStartup(pid)
	}
	delete(w.keys, pid)
	var file sessionFile
	if err != nil || jsonl.Tolerant(text, &file) != nil || !deck.ValidID(file.Session) {
		return nil // Caught in mid-write: the rest of the write brings it back.
	}
	if deck.FolderName(file.Cwd) == deck.JudgeFolder {
		return nil
	}
	if file.Status == "" && file.Entrypoint == "cli" && file.PeerProtocol > 0 {
		// The status comes with the prompt. Until then something else has the screen, such as the picker of --resume.
		if wait := startupPatience - time.Since(time.UnixMilli(file.StartedAt)); wait > 0 {
			w.agenda.Add(pid, min(wait, startupPatience))
		} else {
			file.Status, file.StatusAt, file.WaitingFor = "waiting", file.StartedAt, "a start-up dialog, such as which session to resume"
		}
	}
	before := w.known[pid]
	if file == before || !file.belongsTo(pid) {
		return nil
	}
	// A state that is younger than the delay may yet pass.
	settle := statusSettle
	if file.WaitingFor == deck.PermissionPrompt {
		settle = w.Lead(settle)
	} else if live, _ := w.Sessions.Live(file.Session); live.Activity == deck.Delegating && states[file.Status] == deck.Idle {
		settle = wakeSettle
	}
	if age := time.Since(time.UnixMilli(file.StatusAt)); age >= 0 && age < settle-statusSettle/2 {
		w.agenda.Add(pid, min(settle-age, statusSettle))
		return nil
	}
	w.known[pid] = file
	// Of a short turn, the file may show no more than the title that it has led to.
	if file.Session == before.Session && file.Status == before.Status && (file.StatusAt != before.StatusAt || file.Name != before.Name) {
		select {
		case w.Passed <- file.Session:
		default: // The session's next change of state does as much.
		}
	}

	var reports []deck.Report
	var events []deck.Event
	if file.Session != before.Session {
		reports = w.leave(pid, file)
		events = append(events, deck.Event{
			Kind: deck.KindStart, At: moment(file.StartedAt), Text: "found running",
			Seat: deck.Seat{PID: pid, AliveAt: time.Now(), Dir: watch.LocalPath(file.Cwd)}, Facts: deck.Facts{Cwd: file.Cwd, Version: file.Version},
		})
	}
	events = append(events, deck.Event{Kind: deck.KindFacts, Facts: file.title(), Offer: file.offer()})
	changed := file.Session != before.Session || file.Status != before.Status || file.StatusAt != before.StatusAt || file.WaitingFor != before.WaitingFor
	if state := states[file.Status]; state != "" && changed {
		events = append(events, deck.Event{Kind: deck.KindStatus, At: moment(file.StatusAt), Status: state, Text: file.WaitingFor, Seat: deck.Seat{PID: pid, AliveAt: time.Now()}})
	}
	return append(reports, statusReport(file.Session, events...))
}

// belongsTo tells a running agent's file from one that a killed agent left behind.
func (f sessionFile) belongsTo(pid int) bool {
	if ticks := process.StartTicks(pid); ticks != "" && f.ProcStart != "" {
		return ticks == f.ProcStart
	}
	return process.Exists(pid) && (f.StartedAt == 0 || !process.StartedAfter(pid, time.UnixMilli(f.StartedAt)))
}

func (f sessionFile) offer() deck.Offer {
	if f.Socket == "" || f.Entrypoint != "cli" {
		return deck.NoOffer
	}
	return deck.Offering(deck.CanSend)
}

func (f sessionFile) title() deck.Facts {
	switch f.NameSource {
	case "auto":
		return deck.Facts{AutoTitle: f.Name}
	case "user":
		return deck.Facts{Title: f.Name}
	}
	return deck.Facts{} // A stand-in made from the folder's name.
}

// leave ends the sessions that the process ran before the one in its file.
func (w *statusWatch) leave(pid int, file sessionFile) (reports []deck.Report) {
	for id, placement := range w.Placements.Live() {
		// A hook can announce the next session just ahead of the file.
		justBegun := time.Since(placement.Seat.AliveAt) < statusSettle
		if placement.Agent == Name && placement.Seat.PID == pid && id != file.Session && !justBegun {
			reports = append(reports, statusReport(id, deck.Event{Kind: deck.KindEnd, Text: deck.WentOn + file.Session, Seat: deck.Seat{PID: pid}}))
		}
	}
	return reports
}

// lookAtStartup shows a process that has no session yet, as on the dialog that asks to trust a folder.
func (w *statusWatch) lookAtStartup(pid int) []deck.Report {
	delete(w.known, pid)
	key, err := os.Stat(filepath.Join(w.dir, w.keys[pid]))
	if err != nil || key.IsDir() || !IsProcess(pid) || process.StartedAfter(pid, key.ModTime()) {
		delete(w.keys, pid)
		return nil
	}
	if wait := startupPatience - time.Since(key.ModTime()); wait > 0 {
		w.agenda.Add(pid, min(wait, startupPatience))
		return nil
	}
	dir := process.Dir(pid)
	if delete(w.keys, pid); w.Placements.Launched(Name, process.Lineage(pid)) || deck.FolderName(dir) == deck.JudgeFolder || !process.Exists(pid) {
		return nil
	}
	return []deck.Report{watch.Startup(Name, pid, key.ModTime(), dir)}
}

func statusReport(session string, events ...deck.Event) deck.Report {
	for i := range events {
		events[i].Source = deck.FromStatus
	}
	return watch.Report(Name, session, events...)
}

// moment reads Unix milliseconds; a missing value means now.
func moment(millis int64) time.Time {
	if millis <= 0 {
		return time.Time{}
	}
	return time.UnixMilli(millis)
}
