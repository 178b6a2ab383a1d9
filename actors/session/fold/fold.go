package fold

import (
	"slices"
	"time"

	"deckd/actors/deck"
)

// Effect says what an event amounted to.
type Effect int

// The effects.
const (
	Ignored Effect = iota // known already; the state is as it was
	Noted                 // changed the state, but is not worth a line in the timeline
	Logged                // belongs in the timeline
)

// Outcome is what applying an event did.
type Outcome struct {
	Effect Effect
	// Event is the event as it is stored: without the facts that were known already.
	Event deck.Event
	// Requests are those that opened or changed status.
	Requests []deck.Request
	// Messages are those that the event settled in passing, as a stop does.
	Messages []deck.Message
	Moments  []deck.Moment
}

// step is one event at work on a copy of the state.
type step struct {
	State
	event    deck.Event
	requests []deck.Request
	settled  []deck.Message
	moments  []deck.Moment
	aside    bool // the event says nothing of where the session lives
}

// Apply folds one event into a state.
func Apply(before State, event deck.Event) (State, Outcome) {
	s := step{State: before.clone(), event: event}
	effect := s.apply()
	if effect == Ignored {
		return before, Outcome{}
	}
	if s.Budget.Halted && s.beginsTurn(before.Shown()) {
		s.Budget.Halted = false
	}
	s.confirmCarried()
	s.mindContinuation(&before)
	s.mindWatch()
	s.learn()
	s.witness()
	if s.Shown() != before.Shown() {
		s.Since = event.At
		s.noteWait(&before)
	}
	if event.Kind == deck.KindStatus && (s.Shown() != before.Shown() || len(s.requests) > 0) {
		effect = Logged
	}
	return s.State, Outcome{Effect: effect, Event: s.event, Requests: s.requests, Messages: s.settled, Moments: s.moments}
}

func (s *step) apply() Effect {
	e := &s.event
	switch {
	case !s.Exists() && e.Source != deck.FromHook && e.Kind != deck.KindStart && !s.drives():
		return Ignored
	case !s.Exists():
		s.Phase, s.StartedAt = deck.Starting, e.At
	case s.Live() && s.outsideChat():
		return Ignored
	case s.declines():
		return Noted
	case e.Source == deck.FromTranscript && !s.transcriptAdds():
		return Ignored
	case s.Phase == deck.Ended && !s.revives():
		return s.afterEnd()
	case s.Phase == deck.Ended:
		s.dropQueue(deck.MessageFailed, "the session ended")
		s.Phase, s.Reason, s.Hooked, s.Seat.PID = deck.Starting, "", false, 0
		s.comeBack()
		s.Chat = Chat{}
		s.Offers, s.Busy, s.Clocks = Offers{}, false, Clocks{Hook: s.Clocks.Hook, Began: e.At}
	}

	switch e.Kind {
	case deck.KindStart:
		return s.start()
	case deck.KindEnd:
		defer s.bequeath()
		return s.end()
	case deck.KindPrompt, deck.KindWake:
		s.prompt()
	case deck.KindReply, deck.KindError, deck.KindInterrupt:
		return s.conclude()
	case deck.KindStatus:
		return s.status()
	case deck.KindCompactStart, deck.KindCompactEnd:
		return s.compact()
	case deck.KindToolStart:
		return s.toolStart()
	case deck.KindToolRun:
		return s.toolRun()
	case deck.KindToolEnd:
		return s.toolEnd()
	case deck.KindSubagentStart:
		return s.subagentStart()
	case deck.KindSubagentEnd:
		return s.subagentEnd()
	case deck.KindRequest:
		return s.request()
	case deck.KindAnswer, deck.KindReleased, deck.KindExpired, deck.KindWithdrawn:
		return s.settle()
	case deck.KindResolved:
		return s.resolved()
	case deck.KindMessage:
		return s.message()
	case deck.KindChat:
		return s.drive()
	case deck.KindSendNow:
		return s.promote()
	case deck.KindBudget:
		return s.budget()
	case deck.KindWatchdog:
		return s.watchdog()
	case deck.KindStop:
		if e.Budget != nil {
			return s.budget()
		}
		// One that makes way for a message keeps the queue. So does one for an unanswered request, since the senders may have left.
		if e.Message == nil && e.RequestID == "" {
			s.dropQueue(deck.MessageCancelled, deck.TurnStopped)
		}
		s.Stop = Stop{By: e.By, Key: e.Key, Main: true}
		for _, subagent := range s.Subagents {
			s.Stop.Subagents = append(s.Stop.Subagents, subagent.ID)
		}
	case deck.KindRename, deck.KindForget:
		return s.tidy()
	case deck.KindPin, deck.KindSucceeded:
		return s.pin()
	case deck.KindSeen:
		// One notice goes at a time, in the inbox's order, so that none goes unread.
		switch errorFirst := s.Unseen && s.Shown() == deck.Errored; {
		case s.Budget.Unseen && !errorFirst:
			s.Budget.Unseen = false
		case s.Watch.Unseen && !errorFirst:
			s.Watch.Unseen = false
		default:
			s.Unseen = false
		}
	case deck.KindFacts:
		return s.facts()
	case deck.KindGap, deck.KindSetAside, deck.KindRefused:
	}
	return Logged
}

// tidy handles what a person does to a session's entry.
func (s *step) tidy() Effect {
	switch name := deck.Line(s.event.Text, deck.NameLimit); {
	case s.event.Kind == deck.KindRename && name != s.Name:
		s.Name = name
	case s.event.Kind == deck.KindForget && !s.Live() && !s.Forgotten:
		s.Forgotten = true
	default:
		return Ignored
	}
	return Logged
}

// hookLag is how much later than the last hook a prompt must be to show that hooks have gone silent.
const hookLag = 5 * time.Second

// transcriptAdds reports whether an event from the transcript may tell more than the hooks did.
func (s *step) transcriptAdds() bool {
	e := &s.event
	switch {
	case e.Kind == deck.KindFacts:
		return true
	case e.At.Before(s.Clocks.Began):
		return false // A resumed or forked transcript opens with its past.
	case !s.Hooked:
		return e.At.After(s.Clocks.Hook)
	case e.Kind == deck.KindPrompt:
		s.Hooked = e.Key == s.PromptKey || e.At.Before(s.Clocks.Hook.Add(hookLag))
		return !s.Hooked
	case e.Kind == deck.KindStatus:
		return !e.At.Before(s.Clocks.Rest) // No hook of Kiro's tells of a dialog.
	case e.Kind == deck.KindToolRun, e.Kind == deck.KindToolEnd:
		return e.Call != nil && s.callIndex(e.Call.ID) >= 0
	case e.Kind == deck.KindReply, e.Kind == deck.KindError, e.Kind == deck.KindInterrupt:
		return !e.At.Before(s.Clocks.Work) && !s.Paused
	}
	return false
}

// revives reports whether the event shows that an ended session runs again.
func (s *step) revives() bool {
	e := &s.event
	if s.drives() {
		return true
	}
	if s.InChat() && !e.At.After(s.Clocks.Rest) {
		return false
	}
	if e.Source == deck.FromStatus || e.Source == deck.FromLink || e.Source == deck.FromTerminal {
		return e.Kind == deck.KindStart
	}
	// An exit is stamped when deckd notices it, which can be after the next process has begun.
	newProcess := s.Seat.PID != 0 && e.Seat.PID != 0 && e.Seat.PID != s.Seat.PID && e.At.After(s.Seat.AliveAt)
	opens := (e.Kind == deck.KindStart || e.Kind == deck.KindPrompt) && e.At.After(s.Clocks.Rest)
	return e.Source == deck.FromHook && e.Kind != deck.KindEnd && (newProcess || opens)
}

// afterEnd lets the hooks that trail a session's end join its timeline.
func (s *step) afterEnd() Effect {
	e := &s.event
	switch {
	case e.Kind == deck.KindFacts:
		return s.facts()
	case e.Kind == deck.KindPin, e.Kind == deck.KindSucceeded:
		return s.pin()
	case e.Kind == deck.KindRename, e.Kind == deck.KindForget:
		return s.tidy()
	case e.Kind == deck.KindRequest:
		return s.request()
	case e.Kind == deck.KindMessage && e.Message != nil && e.Message.Status.Settled() && e.Message.Text == "":
		return s.message()
	case e.Kind == deck.KindSetAside, s.catchesUp():
		return Logged
	case e.Source == deck.FromTranscript:
		return s.lastWords()
	case !e.Source.Direct(), e.Kind == deck.KindEnd, e.Kind == deck.KindStatus:
		return Ignored
	case e.Call != nil && (e.Call.Result == deck.NotRun || slices.Contains(s.Finished, e.Call.ID)):
		return Ignored
	}
	return Logged
}

// lastWords takes what a short run wrote just before it exited, which is read only afterwards.
func (s *step) lastWords() Effect {
	e := &s.event
	ending := e.Kind == deck.KindReply || e.Kind == deck.KindError || e.Kind == deck.KindInterrupt
	if e.At.After(s.Clocks.Rest) || e.Kind == deck.KindToolRun || s.Hooked && !ending || ending && s.ConcludedBy != "" && s.Hooked {
		return Ignored
	}
	if e.Kind == deck.KindReply {
		s.setReply(e.Text)
	}
	return Logged
}

// witness records the event as its source's newest word.
func (s *step) witness() {
	e := &s.event
	if e.Source.Direct() {
		s.Hooked = true
		advance(&s.Clocks.Hook, e.At)
	}
	if e.Kind == deck.KindFacts || e.Kind == deck.KindRename || e.Kind == deck.KindPin && s.Live() || e.Kind == deck.KindSucceeded {
		return
	}
	advance(&s.UpdatedAt, e.At)
	evidence := deck.Evidence{Source: e.Source, Says: string(e.Kind), At: e.At}
	if e.Kind == deck.KindStatus {
		evidence.Says = string(e.Status)
	}
	i := slices.IndexFunc(s.Evidence, func(known deck.Evidence) bool { return known.Source == e.Source })
	if i < 0 {
		s.Evidence = append(s.Evidence, evidence)
	} else if !e.At.Before(s.Evidence[i].At) {
		s.Evidence[i] = evidence
	}
}
