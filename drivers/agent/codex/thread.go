package codex

import (
	"cmp"
	"os"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
)

const (
	// missedTurns is how many turns deckd reads back after it was away.
	missedTurns = 20
	// shortestTurn is how old a status may be for its turn to be still the newest.
	shortestTurn = 50 * time.Millisecond
	// requestLead is how long a thread may say that it waits before deckd stops expecting the request.
	requestLead = 250 * time.Millisecond
	// A thread cannot be joined until its first prompt is on disk, and a turn's end gets there late too.
	rereadEvery, rereads = 100 * time.Millisecond, 50
)

// thread is one that a server has loaded. A subscriber would keep it loaded, so on the shared one deckd
// subscribes only while it is active, and gets what it missed of the turn with the subscription.
type thread struct {
	*server
	id, cwd string
	// root is the session that shows it: itself, an ancestor, or nil for one that is skipped.
	root     *thread
	subagent *deck.Subagent
	status   appserver.Status

	joined      bool
	failedReads int
	since       time.Time // turns that ended earlier are no news
	told        time.Time // of a root: the time of its newest event
	waitShowsAt time.Time // when a wait that no request explains shows as a dialog
	dialog      bool      // deckd has said that the terminal waits

	turn  *turn // nil between turns
	ended []string
	asks  map[string]*ask
}

func (t *thread) isSession() bool { return t.root == t }

// tell reports an event, under a name if it may be read again. Its time never goes back, so the fold keeps this order.
func (t *thread) tell(name string, event deck.Event) {
	t.reports = append(t.reports, t.report(name, event))
}

func (t *thread) report(name string, event deck.Event) deck.Report {
	if event.At.Unix() <= 0 {
		event.At = time.Now()
	}
	if event.At.Before(t.root.told) {
		event.At = t.root.told
	}
	t.root.told, event.Source = event.At, deck.FromLink
	if event.Kind != deck.KindStatus && event.Subagent == nil {
		event.Subagent = t.subagent
	}
	id := deck.NewID(event.At)
	if name != "" {
		id = deck.StableID(t.id, name)
	}
	return deck.Report{ID: id, Agent: Name, Session: t.root.id, Events: []deck.Event{event}}
}

// firstNews is when the server loaded the thread or, if that is later, when deckd last heard of it.
func (t *thread) firstNews() time.Time {
	known, _ := t.Sessions.Live(t.id) // Nothing for a subagent.
	since := time.Now()
	if lock, err := os.Stat(t.home.lock(t.id)); err == nil {
		since = lock.ModTime()
	}
	for _, evidence := range known.Evidence {
		if evidence.Source.Direct() && evidence.At.After(since) {
			since = evidence.At
		}
	}
	return since
}

// catchUp reads what deckd may have missed of a thread that it has not joined.
func (t *thread) catchUp() {
	if t.status.Active() {
		t.join(missedTurns)
		return
	}
	var page appserver.TurnPage
	_ = t.call("thread/turns/list", object{"threadId": t.id, "limit": missedTurns, "itemsView": "full"}, &page) // It fails before the first prompt.
	t.replay(page)
	t.settle()
}

// refresh is for a status that may be old. Joining a thread that has been unloaded since would load it again.
func (t *thread) refresh() {
	var read struct{ Thread appserver.Thread }
	if t.call("thread/read", object{"threadId": t.id}, &read) == nil {
		t.status = read.Thread.Status
		t.catchUp()
	}
}

// confirmRest repairs a session in which nothing runs any more, whatever endings deckd has missed.
func (t *thread) confirmRest() {
	for _, other := range t.threads {
		if other.root == t.root && (other.status.Active() || other.turn != nil) {
			return
		}
	}
	t.tell("", deck.Event{Kind: deck.KindStatus, Status: deck.Idle})
}

func (t *thread) join(turns int) {
	var resumed struct {
		Thread           appserver.Thread
		InitialTurnsPage appserver.TurnPage
	}
	err := t.call("thread/resume", object{
		"threadId": t.id, "excludeTurns": true, "initialTurnsPage": object{"limit": turns, "itemsView": "full"},
	}, &resumed)
	if err != nil {
		if t.failedReads++; t.failedReads < rereads {
			t.agenda.Add(t.id, rereadEvery)
		} else if !t.lost() {
			t.Problems.Report(unknownRecord, "thread", t.id, "error", err)
			t.showStatus()
		}
		return
	}
	t.joined, t.status = true, resumed.Thread.Status
	t.replay(resumed.InitialTurnsPage)
	t.settle()
}

// showStatus is all that can be said of a thread that cannot be joined.
func (t *thread) showStatus() {
	event := deck.Event{Kind: deck.KindStatus, Status: deck.Idle, Text: t.status.WaitsFor()}
	if event.Text != "" {
		event.Status = deck.Waiting
	} else if t.status.Active() {
		event.Status = deck.Working
	}
	if t.isSession() {
		t.tell("", event)
	}
}

func (t *thread) notified(message appserver.Message, n *appserver.Notice) {
	if message.Method == "thread/status/changed" {
		t.statusChanged(n.Status, time.Since(time.UnixMilli(message.EmittedAt)) > shortestTurn)
		return
	}
	if t.root == nil || slices.Contains(t.ended, cmp.Or(n.TurnID, n.Turn.ID)) {
		return
	}
	switch message.Method {
	case "thread/name/updated":
		if t.isSession() {
			t.tell("", deck.Event{Kind: deck.KindFacts, Facts: deck.Facts{Title: n.ThreadName}})
		}
	case "turn/started":
		t.begin(n.Turn.ID, time.Time{})
	case "item/started", "item/completed":
		t.begin(n.TurnID, time.Time{})
		n.Item.StartedAtMs, n.Item.CompletedAtMs = 0, 0 // It is happening now.
		t.item(&n.Item, message.Method == "item/completed", true)
	case "turn/completed":
		t.begin(n.Turn.ID, time.Time{})
		t.conclude(&n.Turn, time.Time{})
		t.settle()
	case "error":
		if n.WillRetry && t.isSession() {
			t.tell("", deck.Event{Kind: deck.KindStatus, Status: deck.Working, Text: n.Error.Message})
		}
	case "serverRequest/resolved":
		t.resolved(string(n.RequestID), time.UnixMilli(message.EmittedAt))
	}
}

func (t *thread) statusChanged(status appserver.Status, late bool) {
	t.dialog = t.dialog || t.status.WaitsFor() != "" // A request that deckd lets go leaves a dialog too.
	t.status = status
	switch {
	case t.root == nil || t.joined || !status.Active() && t.failedReads == 0:
		t.settle()
	case late || !status.Active():
		t.refresh()
	default:
		t.join(1)
	}
}

// settle draws the consequences of the status.
func (t *thread) settle() {
	switch {
	case t.status.WaitsFor() != "":
		t.showWaitAfter(t.PromptLead(requestLead))
	case t.dialog && t.turn != nil:
		t.tell("", deck.Event{Kind: deck.KindStatus, Status: deck.Working})
		t.dialog = false
	}
	if !t.status.Active() && t.turn == nil {
		if t.root != nil && t.caughtUp {
			t.confirmRest()
		}
		if t.dialog = false; t.chat != nil {
			return // It has no other client to keep it loaded.
		}
		// Also if deckd never joined: the server subscribes every client to a new subagent.
		_ = t.call("thread/unsubscribe", object{"threadId": t.id}, nil) // It fails only where there is no subscription left.
		t.joined = false
	}
}

func (t *thread) showWaitAfter(delay time.Duration) {
	t.waitShowsAt = time.Now().Add(delay)
	t.agenda.Add(t.id, delay)
}

// review runs a while after a failed read, or after the thread began to wait.
func (t *thread) review() {
	switch {
	case t.root == nil:
	case t.failedReads > 0:
		t.refresh()
	case t.status.WaitsFor() == "" || t.blocked():
	case time.Now().Before(t.waitShowsAt):
		t.agenda.Add(t.id, time.Until(t.waitShowsAt))
	default:
		t.tell("", deck.Event{Kind: deck.KindStatus, Status: deck.Waiting, Text: t.status.WaitsFor()})
	}
}

func (t *thread) close() {
	delete(t.threads, t.id)
	if t.isSession() {
		t.unloaded.Add(t.id, reloadGrace)
	} else if t.turn != nil {
		t.conclude(&appserver.Turn{ID: t.turn.id, Status: "interrupted"}, time.Time{})
		t.confirmRest()
	}
}
