package fold

import (
	"cmp"
	"fmt"

	"deckd/actors/deck"
)

// loopLength is how many times in a row a call must fail to count as a loop.
const loopLength = 5

// Watch is the watchdog's mark on a session. Loops are found here, and silences by actors/watchdog.
type Watch struct {
	Finding deck.Finding `json:"finding,omitempty"`
	Note    string       `json:"note,omitempty"`
	Unseen  bool         `json:"unseen,omitempty"`
	// Told means that this silence has been in the inbox.
	Told bool `json:"told,omitempty"`
	// Failing stands for the call that failed last, and Failures counts how often it has in a row.
	Failing  string `json:"failing,omitempty"`
	Failures int    `json:"failures,omitempty"`
}

func (w *Watch) unmark() { w.Finding, w.Note, w.Unseen = deck.NoFinding, "", false }

// watchdog takes a finding, or the end of a stall.
func (s *step) watchdog() Effect {
	e, w := &s.event, &s.Watch
	switch {
	case e.Finding == deck.NoFinding && w.Finding == deck.Stalled:
		w.unmark()
	case e.Finding == deck.Stalled && s.Shown() == deck.Working:
		w.Finding, w.Note, w.Unseen, w.Told = e.Finding, e.Text, w.Unseen || !w.Told, true
	case e.Finding == deck.Restarted:
		*w = Watch{Finding: e.Finding, Note: e.Text, Unseen: true}
	default:
		return Ignored
	}
	return Logged
}

// countFailure takes a call that has ended. Any other call in between, such as an edit, is progress.
func (s *step) countFailure(call deck.Call) {
	w, failing := &s.Watch, ""
	if call.Result == deck.Failed && call.Action+call.Summary != "" {
		failing = deck.Digest(call.Tool, cmp.Or(call.Action, call.Summary))
	}
	if failing != w.Failing {
		if w.Failing, w.Failures = failing, 0; w.Finding == deck.Looping {
			w.unmark()
		}
	}
	if failing == "" {
		return
	}
	if w.Failures++; w.Failures >= loopLength {
		w.Finding, w.Unseen = deck.Looping, w.Unseen || w.Failures == loopLength
		w.Note = fmt.Sprintf("%s has failed %d times in a row: %s", call.Tool, w.Failures, call.Summary)
	}
}

// mindWatch lifts a mark that the event has outdated.
func (s *step) mindWatch() {
	e, w, shown := &s.event, &s.Watch, s.Shown()
	switch {
	case w.Finding == deck.Restarted && s.Live() && shown != deck.Working:
	case w.Finding == deck.Restarted, e.Kind == deck.KindPrompt, shown != deck.Working && shown != deck.Waiting:
		*w = Watch{}
	case shown == deck.Waiting || e.Source.OfAgent() && e.Kind != deck.KindFacts:
		if w.Told = false; w.Finding == deck.Stalled {
			w.unmark()
		}
	}
}
