package fold

import (
	"slices"

	"deckd/actors/deck"
)

func (s *State) callIndex(id string) int {
	return slices.IndexFunc(s.Calls, func(c Call) bool { return c.ID == id })
}

func (s *State) subagentIndex(id string) int {
	return slices.IndexFunc(s.Subagents, func(known deck.Subagent) bool { return known.ID == id })
}

func (s *step) subagentID() string {
	if s.event.Subagent == nil {
		return ""
	}
	return s.event.Subagent.ID
}

// thread takes the event as evidence that its thread, main or subagent, works.
func (s *step) thread() bool {
	e := &s.event
	if e.Subagent == nil {
		if !s.work() {
			return false
		}
		s.Paused = false
		return true
	}
	if !e.At.Before(s.Clocks.Rest) {
		s.addSubagent(*e.Subagent)
	}
	return s.subagentIndex(e.Subagent.ID) >= 0
}

func (s *step) addSubagent(subagent deck.Subagent) {
	if i := s.subagentIndex(subagent.ID); i >= 0 && len(subagent.Name) > len(s.Subagents[i].Name) {
		s.Subagents[i] = subagent // Only some events know its task.
	} else if i < 0 && !slices.Contains(s.Finished, subagent.ID) {
		s.Subagents = bounded(s.Subagents, maxSubagents, subagent)
	}
}

func (s *step) subagentStart() Effect {
	e := &s.event
	if e.Subagent == nil {
		return Ignored
	}
	if s.subagentIndex(e.Subagent.ID) >= 0 || e.Call != nil && slices.Contains(s.Finished, e.Subagent.ID) {
		s.addSubagent(*e.Subagent)
		return Noted // The subagent and the call that launched it both announce it.
	}
	if e.Source == deck.FromHook && e.At.Before(s.Clocks.Spared) && s.Clocks.Spared.Equal(s.Clocks.Rest) {
		s.addSubagent(*e.Subagent) // Its parent's reply has overtaken it.
		return Logged
	}
	// A subagent that is continued starts again under its old id.
	s.Finished = slices.DeleteFunc(slices.Clone(s.Finished), func(id string) bool { return id == e.Subagent.ID })
	s.thread()
	return Logged
}

func (s *step) subagentEnd() Effect {
	id := s.subagentID()
	if id == "" || slices.Contains(s.Finished, id) {
		return Ignored
	}
	s.Finished = bounded(s.Finished, maxFinished, id)
	s.Subagents = slices.DeleteFunc(s.Subagents, func(known deck.Subagent) bool { return known.ID == id })
	s.Calls = slices.DeleteFunc(s.Calls, func(c Call) bool { return c.Subagent == id })
	s.resolve(func(p Pending) bool { return p.Subagent == id }, deck.Withdrawn)
	s.dropGuessedDialog()
	// An idle status says that this agent does not wake a parent, so the last subagent ends the turn.
	if s.event.Status == deck.Idle && s.Paused && len(s.Subagents) == 0 && s.rest(nil, deck.Withdrawn) {
		s.finish(s.PausedBy, s.PausedText)
	}
	return Logged
}

func (s *step) toolStart() Effect {
	call := s.event.Call
	if s.catchesUp() {
		return Logged
	}
	if call == nil || call.ID != "" && (s.callIndex(call.ID) >= 0 || slices.Contains(s.Finished, call.ID)) {
		return Ignored
	}
	if s.thread() {
		s.Calls = bounded(s.Calls, maxCalls, Call{Call: *call, Subagent: s.subagentID()})
	}
	if s.event.Subagent == nil {
		s.dropGuessedDialog()
	}
	return Logged
}

// catchesUp reports, once, that the event is the start of a call whose end came first.
func (s *step) catchesUp() bool {
	if s.event.Kind != deck.KindToolStart || s.event.Call == nil {
		return false
	}
	known := len(s.Overtaken)
	s.Overtaken = slices.DeleteFunc(s.Overtaken, func(id string) bool { return id == s.event.Call.ID })
	return len(s.Overtaken) < known
}

func (s *step) toolRun() Effect {
	if s.event.Call == nil {
		return Ignored
	}
	s.passed(true)
	i := s.callIndex(s.event.Call.ID)
	if i < 0 && len(s.requests) == 0 {
		return Ignored
	}
	if i >= 0 {
		s.Calls[i].Passed = true
		s.dropMootPrompt()
	}
	return Noted
}

// dropMootPrompt ends a permission prompt that no call is left to wait on. When a hook's allow comes
// ahead of its dialog, Claude Code's status says that it waits for as long as the call runs.
func (s *step) dropMootPrompt() {
	allPassed := len(s.Calls) > 0 && !slices.ContainsFunc(s.Calls, func(c Call) bool { return !c.Passed })
	if s.Dialog.What == deck.PermissionPrompt && allPassed && !s.asks() {
		s.Dialog = Dialog{}
	}
}

func (s *step) toolEnd() Effect {
	e := &s.event
	if e.Call == nil || slices.Contains(s.Finished, e.Call.ID) {
		return Ignored
	}
	call := *e.Call
	e.Call = &call
	if e.Source == deck.FromTranscript && s.Hooked && call.Result == deck.Failed && call.Tool == "" {
		call.Result = deck.NotRun // A bare error says too little; had the call run, its hook would have come first.
	}
	i := s.callIndex(call.ID)
	s.passed(call.Result != deck.NotRun)
	if i < 0 && len(s.requests) == 0 && call.Result == deck.NotRun {
		return Ignored // Nothing shows that this call was ever under way.
	}
	if files := call.Files; call.Result == deck.Succeeded {
		if len(files) == 0 && i >= 0 {
			files = s.Calls[i].Files
		}
		s.noteEdits(files)
	}
	if i >= 0 {
		if call.Tool == "" {
			call.Tool, call.Summary = s.Calls[i].Tool, s.Calls[i].Summary
		}
		s.countFailure(deck.Call{Tool: call.Tool, Summary: call.Summary, Action: s.Calls[i].Action, Result: call.Result})
		s.Calls = slices.Delete(s.Calls, i, i+1)
		s.dropGuessedDialog()
	}
	if i < 0 && call.ID != "" {
		s.Overtaken = bounded(s.Overtaken, maxFinished, call.ID)
	}
	if call.ID != "" {
		s.Finished = bounded(s.Finished, maxFinished, call.ID)
	}
	// The end of a call can trail the end of its turn, so it proves work only where nothing else is known.
	if s.Phase == deck.Starting {
		s.thread()
	}
	return Logged
}

// passed settles the request of the event's call, which ran or was turned down.
func (s *step) passed(ran bool) {
	call := s.event.Call
	matched := false
	s.confirm(func(p Pending) bool {
		same := p.CallID != "" && p.CallID == call.ID ||
			p.CallID == "" && p.Action != "" && p.Action == call.Action && p.Subagent == s.subagentID() && !matched
		matched = matched || same
		return same
	}, ran)
}

// dropGuessedDialog forgets a dialog that deckd only inferred, once the agent has moved on.
func (s *step) dropGuessedDialog() {
	if s.Dialog.What != "" && !s.Dialog.Reported && !s.event.At.Before(s.Dialog.At) {
		s.Dialog = Dialog{}
	}
}
