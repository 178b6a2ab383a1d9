package fold

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"deckd/actors/deck"
)

// work takes the event as evidence that the main thread works, unless it has rested since.
func (s *step) work() bool {
	advance(&s.Clocks.Work, s.event.At)
	if !s.event.At.Before(s.Clocks.Ending) {
		s.ConcludedBy = "" // Even work that is over by now has an ending to come.
	}
	if s.event.At.Before(s.Clocks.Rest) {
		return false
	}
	s.Phase, s.Reason, s.Unseen, s.Ending = deck.Working, "", false, ""
	return true
}

// rest takes the event as evidence that the main thread does nothing, unless it has worked since.
// The subagents that remain keep the turn going; the open requests of all others get the given status.
func (s *step) rest(remaining []deck.Subagent, closed deck.RequestStatus) bool {
	if s.event.At.Before(s.Clocks.Work) {
		return false
	}
	advance(&s.Clocks.Rest, s.event.At)
	// The list may still name a subagent whose end overtook this event, but its report is yet to wake the parent.
	s.Paused = len(remaining) > 0
	s.Subagents = nil
	for _, subagent := range remaining {
		s.addSubagent(subagent)
	}
	s.Calls = slices.DeleteFunc(s.Calls, func(c Call) bool { return s.subagentIndex(c.Subagent) < 0 })
	s.resolve(func(p Pending) bool { return p.Subagent == "" }, closed)
	s.AfterCompaction = ""
	if s.Paused {
		s.Phase = deck.Working
		return true
	}
	s.closeDialog()
	if s.event.Source != deck.FromDeckd {
		s.Stop = Stop{Key: s.Stop.Key}
	}
	if s.Phase != deck.Errored {
		s.Phase, s.Reason = deck.Idle, ""
	}
	return true
}

// fromOtherProcess reports whether the event is from a process that the session has left, or has not moved to.
func (s *step) fromOtherProcess() bool {
	return s.event.Seat.PID != 0 && s.Seat.PID != 0 && s.event.Seat.PID != s.Seat.PID
}

func (s *step) start() Effect {
	e := &s.event
	if s.asks() && s.fromOtherProcess() && e.Source != deck.FromLink {
		s.aside = true // Opened in a second terminal, while the first still waits for its answer.
		return Logged
	}
	effect := Logged
	if !s.Clocks.Began.IsZero() && s.Seat.PID != 0 && s.Seat.PID == e.Seat.PID || e.Source != deck.FromHook && s.Hooked {
		effect = Noted // The hook and the agent's status both announce a session.
	}
	if e.Source == deck.FromHook || effect == Logged {
		advance(&s.Clocks.Began, e.At)
	}
	if e.Source == deck.FromHook {
		s.rest(nil, deck.Withdrawn)
	}
	return effect
}

func (s *step) end() Effect {
	e := &s.event
	// An exit is stamped when deckd notices it, which can be after deckd has started the agent again.
	if s.fromOtherProcess() || e.Source == deck.FromProcess && s.Seat.PID == 0 && s.Seat.Pane.Terminal != "" {
		return Ignored
	}
	if e.At.Before(s.Clocks.Began) || !s.rest(nil, deck.Withdrawn) {
		return Logged
	}
	s.resolve(func(Pending) bool { return true }, deck.Withdrawn)
	s.Phase, s.Reason, s.Unseen = deck.Ended, deck.Line(e.Text, deck.SummaryLimit), false
	s.dropQueue(deck.MessageFailed, "the session ended")
	s.Dialog, s.Always, s.Stop, s.Ending = Dialog{}, nil, Stop{}, ""
	s.Budget, s.Edits = Budget{Alerted: s.Budget.Alerted}, nil
	return Logged
}

func (s *step) prompt() {
	e := &s.event
	if e.Kind == deck.KindPrompt && s.FirstPrompt == "" {
		s.FirstPrompt = deck.Line(e.Text, deck.NameLimit/2)
	}
	if e.Kind == deck.KindPrompt {
		s.confirmLate()
		s.forgetOldEdits()
	}
	atRest := s.Phase != deck.Working && len(s.Subagents) == 0
	if !s.work() {
		return
	}
	if s.Paused = false; atRest {
		s.Finished = nil // Call ids need be unique only within a turn.
	}
	if e.Kind == deck.KindPrompt {
		s.PromptKey, s.Stop.Main = e.Key, false
		s.closeDialog()
	}
}

// conclude handles the three ways in which a turn ends.
func (s *step) conclude() Effect {
	e := &s.event
	fromTranscript := e.Source == deck.FromTranscript
	if s.ConcludedBy != "" && fromTranscript {
		return Ignored
	}
	late := e.At.Before(s.Clocks.Ending) || e.At.Before(s.Clocks.Work)
	if !fromTranscript && s.meetsTwin(late) {
		return Noted
	}
	switch twin := fromTranscript && e.Kind == deck.KindReply && s.Ending != ""; {
	case twin && late:
		return Ignored
	case late:
		return Logged
	case twin:
		hooked := s.Ending == deck.KindReply
		s.rest(nil, deck.Withdrawn)
		if s.finish(s.Ending, ""); hooked {
			s.ConcludedBy = deck.FromHook // Both have told of it, so the next reply is another turn's.
		}
		return Noted
	}
	s.Clocks.Ending = e.At
	if e.Kind == deck.KindReply && e.Status == deck.Working {
		s.Clocks.Spared = e.At
	}
	repeat := s.ConcludedBy != "" && s.says(e)
	closed := deck.Withdrawn
	if e.Kind == deck.KindInterrupt && e.Source != deck.FromDeckd {
		closed = deck.AtTerminal
	}
	if e.Call != nil {
		s.confirm(func(p Pending) bool { return p.Subagent == "" }, false)
	}
	if s.rest(s.remaining(), closed); repeat {
		return Logged
	}
	if e.Kind == deck.KindReply {
		if !fromTranscript || e.Text != s.Facts.Reply {
			s.Unhooked = 0
		}
		if s.setReply(e.Text); fromTranscript {
			s.Unhooked++
		}
	}
	switch {
	case s.Paused:
		s.PausedBy, s.PausedText = e.Kind, deck.Line(e.Text, deck.SummaryLimit)
	case s.Busy && (e.Kind == deck.KindReply && !fromTranscript || e.Source == deck.FromDeckd):
		s.Phase, s.Ending = deck.Working, e.Kind
	default:
		s.finish(e.Kind, e.Text)
	}
	return Logged
}

// meetsTwin reports whether the transcript has told of this ending already. It has one twin: one more like it is another turn's.
func (s *step) meetsTwin(late bool) bool {
	e := &s.event
	if e.Source == deck.FromHook && e.At.Equal(s.Clocks.Twin) {
		return true // Its copy from the spool, which the store cannot recognise, since a twin is not logged.
	}
	owed := e.Kind == deck.KindReply && s.Unhooked > 0 && e.Text == s.Facts.Reply && (late || s.ConcludedBy != "")
	if !owed && (s.ConcludedBy != deck.FromTranscript || !s.says(e)) {
		return false
	}
	s.Clocks.Twin = e.At
	if s.Unhooked = max(s.Unhooked-1, 0); s.ConcludedBy == deck.FromTranscript {
		s.ConcludedBy = e.Source
	}
	return true
}

// remaining lists the subagents that outlive an ending. A reply names them, or by a working status
// spares them all. So does an error or an interruption, unless the main thread was waiting on one in a call.
func (s *step) remaining() []deck.Subagent {
	awaited := slices.ContainsFunc(s.Calls, func(c Call) bool { return c.Subagent == "" && c.Activity == deck.Delegating })
	if s.event.Kind == deck.KindReply && s.event.Status != deck.Working || awaited && s.event.Kind != deck.KindReply && s.event.Source != deck.FromDeckd {
		return s.event.Remaining
	}
	return s.Subagents
}

func (s *step) finish(how deck.Kind, text string) {
	s.ConcludedBy, s.Ending, s.Unseen = s.event.Source, "", how != deck.KindInterrupt
	s.Phase, s.Reason = deck.Idle, ""
	if how == deck.KindError {
		s.Phase, s.Reason = deck.Errored, errorReason(text)
	}
	s.noteEnding(how)
}

// says reports whether the state already holds the ending that the event tells of.
func (s *step) says(e *deck.Event) bool {
	switch e.Kind {
	case deck.KindError:
		return s.Phase == deck.Errored && s.Reason == errorReason(e.Text)
	case deck.KindReply:
		return s.Phase == deck.Idle && s.Facts.Reply == e.Text
	default:
		return s.Phase == deck.Idle && !s.Unseen
	}
}

func errorReason(text string) string {
	return cmp.Or(deck.Line(text, deck.SummaryLimit), "the turn failed")
}

func (s *step) setReply(text string) {
	s.Facts.Reply, s.ReplyLine = text, closingWords(strings.TrimSpace(text))
}

// closingWords is the end of a reply, where its question stands. A list shows only how that begins,
// so it begins with a paragraph or a sentence where it can, and after any table or code.
func closingWords(reply string) string {
	if start := len(reply) - deck.SummaryLimit; start > 0 {
		for _, from := range []int{max(start, strings.LastIndex(reply, "\n|")+1, strings.LastIndex(reply, "\n```")+1), start} {
			for _, mark := range []string{"\n\n", "\n", ". "} {
				if _, rest, found := strings.Cut(reply[from:], mark); found && strings.ContainsFunc(rest, unicode.IsLetter) {
					return deck.Line(rest, deck.SummaryLimit)
				}
			}
		}
	}
	return deck.LastLine(reply, deck.SummaryLimit)
}

func (s *step) status() Effect {
	e := &s.event
	if s.fromOtherProcess() {
		return Ignored
	}
	reported := e.Source == deck.FromStatus || e.Source == deck.FromLink
	if e.Source == deck.FromStatus && !e.At.Before(s.Clocks.Status) {
		s.Busy = e.Status == deck.Working || e.Status == deck.Waiting && s.Busy
	}
	if e.Status == deck.Waiting {
		if reported || !s.asks() {
			s.openDialog(e.Text, reported)
		}
		return Noted
	}
	if !reported && s.Paused {
		return Ignored // A hook that calls the session idle knows nothing of its subagents.
	}
	if s.closeDialog(); e.Source != deck.FromLink { // A link says for itself when a request is settled.
		advance(&s.Clocks.Status, e.At)
		s.closeAnswered(func(p Pending) bool { return !p.Request.Blocking })
	}
	if e.Status != deck.Idle {
		if s.work() && e.Source == deck.FromLink && e.Text != "" {
			s.Reason = deck.Line(e.Text, deck.SummaryLimit) // Why the turn makes no progress, such as a retry.
			return Logged
		}
	} else if s.rest(nil, deck.AtTerminal) && s.Ending != "" {
		s.finish(s.Ending, "")
	}
	return Noted
}

func (s *step) compact() Effect {
	e := &s.event
	if e.Kind == deck.KindCompactStart {
		if s.work() {
			s.AfterCompaction = cmp.Or(e.Status, deck.Working)
		}
		return Logged
	}
	if s.AfterCompaction == "" {
		return Ignored
	}
	if s.AfterCompaction == deck.Idle {
		s.rest(s.Subagents, deck.Withdrawn)
	}
	s.AfterCompaction = ""
	return Logged
}

func (s *step) openDialog(what string, reported bool) {
	if !s.event.At.Before(s.Clocks.NoDialog) && (reported || !s.Dialog.Reported) {
		s.Dialog = Dialog{What: cmp.Or(deck.Line(what, deck.SummaryLimit), "dialog"), At: s.event.At, Reported: reported, OnScreen: s.event.Source == deck.FromTerminal}
		s.dropMootPrompt()
	}
}

func (s *step) closeDialog() {
	advance(&s.Clocks.NoDialog, s.event.At)
	if !s.event.At.Before(s.Dialog.At) {
		s.Dialog = Dialog{}
	}
}
