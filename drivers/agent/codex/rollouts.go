package codex

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"

	"deckd/actors/deck"
	"deckd/drivers/agent"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/process"
	"deckd/drivers/watch"
)

// rolloutSettle gathers the writes of one step, and lets its hooks arrive first.
const rolloutSettle = 50 * time.Millisecond

// rollouts follows the files of the threads that are loaded. They give every session its context, model and mode;
// one outside the shared server the endings that fire no hook; and one without hooks all that is known of it.
type rollouts struct {
	agent.Host
	home       home
	placements *watch.Placements
	receipts   *receipts
	link       *link
}

// rollout is a thread that is on the board, or whose lock says that it could be.
type rollout struct {
	seat  deck.Seat
	shown bool
	// locked means that its lock has been seen, so that the lock's absence is its end.
	locked bool
	// holder has the lock. It is 0 if that is stale, and -1 until deckd has looked.
	holder int
	// settled is the holder that needs no announcing: it has been, or its thread is no session of its own.
	settled int
	tail    *watch.Tail
	reader  rolloutReader
}

type rolloutWatch struct {
	*rollouts
	files   *lookout
	agenda  *watch.Agenda[string]
	threads map[string]*rollout
	titles  *watch.Tail
	reports []deck.Report
	// moved means that the set of paths to watch may have changed.
	moved bool
}

// The agenda's other keys are threads.
const everything, titlesKey = "", "session_index.jsonl"

func (r *rollouts) serve(ctx context.Context) error {
	files, err := newLookout(r.home)
	if err != nil {
		return err
	}
	defer files.Close()
	w := rolloutWatch{rollouts: r, files: files, agenda: watch.NewAgenda[string](), threads: map[string]*rollout{}}
	r.placements.Replay()
	w.agenda.Add(everything, 0)
	for {
		select {
		case <-ctx.Done():
			return nil
		case err := <-files.Errors:
			return err
		case <-files.again:
			w.agenda.Add(everything, 0)
		case event := <-files.Events:
			w.touched(event)
		case <-r.placements.Wake():
			w.place()
		case <-w.agenda.Ready():
			w.place()
			if err := w.lookAt(ctx, w.agenda.Take()); err != nil {
				return err
			}
		}
		if err := r.Sessions.ReportAll(ctx, w.reports...); err != nil {
			return err
		}
		w.reports = nil
	}
}

func (w *rolloutWatch) thread(id string) *rollout {
	if w.threads[id] == nil {
		w.threads[id], w.moved = &rollout{holder: -1}, true
		w.agenda.Add(id, rolloutSettle)
	}
	return w.threads[id]
}

func (w *rolloutWatch) touched(event fsnotify.Event) {
	name := filepath.Base(event.Name)
	stem := strings.TrimSuffix(name, filepath.Ext(name))
	id := stem[max(0, len(stem)-threadIDLength):]
	switch {
	case !deck.ValidID(id):
	case event.Name == w.home.lock(id):
		w.thread(id).holder = -1
		w.agenda.Add(id, rolloutSettle)
	case w.threads[id] != nil:
		w.moved = w.moved || !event.Has(fsnotify.Write)
		w.agenda.Add(id, rolloutSettle)
	case name == titlesKey:
		w.moved = w.moved || !event.Has(fsnotify.Write)
		w.agenda.Add(titlesKey, rolloutSettle)
	case stem == name && event.Has(fsnotify.Create|fsnotify.Remove|fsnotify.Rename): // a folder
		w.agenda.Add(everything, rolloutSettle)
	}
}

func (w *rolloutWatch) place() {
	for id, placement := range w.placements.Take() {
		if placement.Agent != Name || deck.IsStartup(id) {
			continue
		}
		t := w.thread(id)
		if t.seat != placement.Seat || t.shown == placement.Ended {
			w.moved = true
			w.agenda.Add(id, rolloutSettle)
		}
		t.seat, t.shown = placement.Seat, !placement.Ended
		if t.seat.PID != 0 {
			t.settled = t.seat.PID
		}
	}
}

func (w *rolloutWatch) lookAt(ctx context.Context, keys []string) error {
	for _, key := range keys {
		switch key {
		case everything:
			if err := w.aim(); err != nil { // First, so that no lock slips in between.
				return err
			}
			locks, _ := os.ReadDir(w.home.locks()) // No folder, no threads.
			for _, lock := range locks {
				if id, ok := strings.CutSuffix(lock.Name(), ".lock"); ok && deck.ValidID(id) {
					w.thread(id)
				}
			}
			for id := range w.threads {
				w.agenda.Add(id, 0)
			}
		case titlesKey:
			w.readTitles()
		default:
			w.look(ctx, key)
		}
	}
	if !w.moved {
		return nil
	}
	return w.aim()
}

func (w *rolloutWatch) aim() error {
	paths, awaited := []string{w.home.locks()}, []string(nil)
	for id, t := range w.threads {
		switch {
		case t.shown && t.seat.Transcript != "":
			paths = append(paths, t.seat.Transcript)
		case t.holder > 0 && t.holder != t.settled, t.lacksRollout():
			paths = append(paths, w.home.rolloutFolders(id)...)
		default:
			continue
		}
		if awaited = append(awaited, id); t.shown && !w.link.has(id) {
			paths = append(paths, w.home.path(titlesKey))
		}
	}
	before := len(w.files.WatchList())
	err := w.files.aim(paths...)
	if w.moved || before != len(w.files.WatchList()) {
		for _, id := range awaited { // What was written before its watch began.
			w.agenda.Add(id, rolloutSettle)
		}
	}
	w.moved = false
	return err
}

func (w *rolloutWatch) look(ctx context.Context, id string) {
	t := w.threads[id]
	if t == nil {
		return
	}
	w.read(id, t) // Also after its end: a short run is over before its rollout has been read.
	lock, err := os.Stat(w.home.lock(id))
	switch {
	case err == nil:
		t.locked = true
		w.announce(ctx, id, t, lock.ModTime())
		w.awaitRollout(id, t)
	case !t.shown:
		delete(w.threads, id)
		w.moved = true
	case t.seat.Pane.Terminal != "": // Its terminal is yet to load it, or titles is about to move that on.
	case !w.link.has(id) && !w.link.ends(t.seat) && (t.locked || w.home.hasUnloaded(id) && w.home.findRollout(id) != ""):
		w.reports = append(w.reports, watch.Report(Name, id, deck.Event{
			Kind: deck.KindEnd, Source: deck.FromStatus, Text: "closed", Seat: deck.Seat{PID: t.seat.PID},
		}))
	}
}

// announce puts a thread on the board that neither the link nor a hook has, once its first prompt has made its rollout.
func (w *rolloutWatch) announce(ctx context.Context, id string, t *rollout, loaded time.Time) {
	live, _ := w.Sessions.Live(id)
	if resting := live.Origin == deck.InChat && live.PID == 0; t.shown && !resting || w.link.has(id) {
		return
	}
	if t.holder < 0 {
		if t.holder, w.moved = holder(ctx, w.home.lock(id)), true; w.link.chats.owns(t.holder) || len(process.Command(t.holder)) == 0 {
			t.holder = 0
		}
	}
	if t.holder == 0 || t.holder == t.settled || w.link.speaksFor(id, t.holder) {
		return
	}
	path := w.home.findRollout(id)
	head, ok := readHead(path)
	if !ok {
		return
	}
	if t.settled, w.moved = t.holder, true; head.Parent != "" || strings.Contains(string(head.Source), `"subagent"`) {
		return
	}
	loaded = afterChat(live, loaded)
	start := deck.Event{
		Kind: deck.KindStart, Source: deck.FromStatus, At: loaded, Facts: deck.Facts{Cwd: head.Cwd},
		Seat: deck.Seat{PID: t.holder, AliveAt: time.Now(), Dir: watch.LocalPath(head.Cwd), Transcript: path},
	}
	if !isExec(t.holder) {
		start.Offer = deck.Offering(deck.CanSend)
	}
	w.reports = append(w.reports, watch.Report(Name, id, start, deck.Event{Kind: deck.KindStatus, Source: deck.FromStatus, At: loaded, Status: deck.Idle}))
}

// lacksRollout holds for a thread that a terminal's title has put on the board before its first prompt.
func (t *rollout) lacksRollout() bool {
	return t.shown && t.seat.Transcript == "" && t.seat.Pane.Terminal != "" && t.seat.PID != 0
}

func (w *rolloutWatch) awaitRollout(id string, t *rollout) {
	if !t.lacksRollout() {
		return
	}
	if path := w.home.findRollout(id); path != "" {
		w.reports = append(w.reports, watch.Report(Name, id, deck.Event{Kind: deck.KindFacts, Source: deck.FromStatus, Seat: deck.Seat{Transcript: path}}))
	}
}

func (w *rolloutWatch) read(id string, t *rollout) {
	if t.seat.Transcript == "" {
		return
	}
	linked := w.link.speaksFor(id, t.seat.PID)
	if t.tail == nil || t.tail.Path != t.seat.Transcript {
		head, ok := readHead(t.seat.Transcript)
		if !ok {
			return
		}
		t.tail, t.reader, w.moved = &watch.Tail{Path: t.seat.Transcript}, rolloutReader{cwd: head.Cwd}, true
		if !linked {
			t.reader.facts.Version, w.titles = head.Version, nil
			w.agenda.Add(titlesKey, 0)
		}
	}
	more, _ := t.tail.Read(func(line []byte) { // A rollout that is gone has nothing more to say.
		var r record
		err := jsonl.Tolerant(line, &r)
		events, known := t.reader.read(&r)
		r.Payload.Limits.tell(w.Limits, r.At)
		if err != nil || !known {
			w.Problems.Report(unknownRecord, "session", id, "type", deck.Line(r.Type, deck.NameLimit))
		}
		if len(events) == 0 || linked || r.At.Unix() <= 0 {
			return
		}
		if events[0].Kind == deck.KindPrompt {
			w.receipts.confirm(id, strings.TrimSpace(events[0].Text), nil)
		}
		w.reports = append(w.reports, deck.Report{ID: deck.DerivedID(r.At, id+string(line)), Agent: Name, Session: id, Events: events})
	})
	if more {
		w.agenda.Add(id, 0)
	}
	if live, _ := w.Sessions.Live(id); live.Origin == deck.InChat { // Its settings may have changed since its last turn.
		t.reader.facts.Model, t.reader.facts.Effort, t.reader.facts.Mode = "", "", ""
	}
	w.tellFacts(id, t.reader.facts, t.reader.settingsAt)
	t.reader.facts, t.reader.settingsAt = deck.Facts{}, time.Time{}
}

func (w *rolloutWatch) tellFacts(id string, facts deck.Facts, asOf time.Time) {
	if facts != (deck.Facts{}) {
		w.reports = append(w.reports, watch.Report(Name, id, deck.Event{Kind: deck.KindFacts, Source: deck.FromTranscript, At: asOf, Facts: facts}))
	}
}

func (w *rolloutWatch) readTitles() {
	if w.titles == nil {
		w.titles = &watch.Tail{Path: w.home.path(titlesKey)}
	}
	titles := map[string]string{}
	_, _ = w.titles.Read(func(line []byte) { // The file comes with the first title.
		var entry title
		if jsonl.Tolerant(line, &entry) == nil && w.threads[entry.ID] != nil && !w.link.has(entry.ID) {
			titles[entry.ID] = entry.Name
		}
	})
	for id, title := range titles {
		w.tellFacts(id, deck.Facts{Title: title}, time.Now())
	}
}
