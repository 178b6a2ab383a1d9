package fold

import (
	"cmp"
	"slices"
	"time"

	"deckd/actors/deck"
)

// dialogLead is how long before its request a dialog can be reported and still be that request's.
const dialogLead = time.Second

func (s *step) request() Effect {
	e := &s.event
	if e.Request == nil || s.pendingIndex(e.Request.ID) >= 0 {
		return Ignored
	}
	if e.Request.Kind == deck.DialogRequest {
		return s.dialog()
	}
	pending := Pending{Request: *e.Request, Subagent: s.subagentID()}
	pending.Request.Status = deck.Open
	if i := s.subagentIndex(pending.Subagent); i >= 0 {
		pending.Request.Subagent = s.Subagents[i].Name
	}
	if e.Call != nil {
		pending.Action, pending.CallID = e.Call.Action, cmp.Or(e.Call.ID, s.askingCall())
	}
	switch {
	case s.Phase == deck.Ended || !s.thread() && e.Subagent == nil:
		pending.Request.Status = deck.Withdrawn
	case !pending.Request.Blocking && e.At.Before(s.Clocks.Status):
		pending.Request.Status, pending.Request.By = deck.AtTerminal, deck.TerminalUser
	default:
		s.Requests = append(s.Requests, pending)
	}
	s.requests = append(s.requests, pending.Request)
	return Logged
}

// askingCall finds the call that a request without a call id is about. Another hook may have
// rewritten the input, so a call of the same tool will do where it is the only one.
func (s *step) askingCall() string {
	var sameTool []string
	for _, call := range s.Calls {
		claimed := slices.ContainsFunc(s.Requests, func(p Pending) bool { return p.CallID == call.ID })
		if claimed || call.Subagent != s.subagentID() || call.Tool != s.event.Call.Tool {
			continue
		}
		if call.Action == s.event.Call.Action {
			return call.ID
		}
		sameTool = append(sameTool, call.ID)
	}
	if len(sameTool) == 1 {
		return sameTool[0]
	}
	return ""
}

var statusAfter = map[deck.Kind]deck.RequestStatus{
	deck.KindAnswer:    deck.Sent,
	deck.KindReleased:  deck.Released,
	deck.KindExpired:   deck.Expired,
	deck.KindWithdrawn: deck.Withdrawn,
}

// settle handles what deckd itself does to an open request.
func (s *step) settle() Effect {
	e := &s.event
	i := s.pendingIndex(e.RequestID)
	if i < 0 || s.Requests[i].Request.Status != deck.Open || e.Kind == deck.KindAnswer && e.Answer == nil {
		return Ignored
	}
	pending := &s.Requests[i]
	request := &pending.Request
	request.Status, request.Answer, request.By, request.Key = statusAfter[e.Kind], e.Answer, e.By, e.Key
	s.requests = append(s.requests, *request)
	if e.Kind == deck.KindAnswer {
		if e.Answer.Always && pending.Action != "" {
			s.Always = bounded(s.Always, maxAlways, Permit{pending.Action, e.By})
		}
		if !isDialog(*pending) {
			s.closeDialogOf(request.OpenedAt)
		}
		return Logged
	}
	// A headless agent has no dialog to fall back on, and a hook that left took its dialog along.
	if e.Kind != deck.KindWithdrawn && !request.Headless {
		s.openDialog(string(request.Kind)+": "+request.Summary, false)
	}
	s.Requests = slices.Delete(s.Requests, i, i+1)
	return Logged
}

// resolved handles a link's word that a request is settled.
func (s *step) resolved() Effect {
	e := &s.event
	if e.Source == deck.FromTerminal {
		return s.dialogGone()
	}
	pending, known := s.Pending(e.RequestID)
	sent := pending.Request.Status == deck.Sent
	if !known || sent && e.Answer == nil {
		return Ignored // Its call will tell whose answer counted.
	}
	s.close(func(p Pending) bool { return p.Request.ID == e.RequestID }, func(r deck.Request) deck.RequestStatus {
		switch {
		case !sent:
			return deck.AtTerminal
		case e.By != deck.TerminalUser && e.Answer.Decision == r.Answer.Decision:
			return deck.Delivered
		}
		return deck.Superseded
	})
	return Logged
}

// confirm closes the matching requests on the news that their call ran, or did not.
func (s *step) confirm(matches func(Pending) bool, ran bool) {
	s.close(matches, func(r deck.Request) deck.RequestStatus {
		switch {
		case r.Status == deck.Open:
			return deck.AtTerminal
		case (r.Answer.Decision == deck.Allow) == ran:
			return deck.Delivered
		}
		return deck.Superseded
	})
}

// closeAnswered closes the matching open requests on the news that no dialog waits any more.
// That does not tell whose answer counted, so one that was sent still awaits its call.
func (s *step) closeAnswered(matches func(Pending) bool) {
	s.resolve(func(p Pending) bool {
		return p.Request.Status == deck.Open && s.event.At.After(p.Request.OpenedAt) && matches(p)
	}, deck.AtTerminal)
}

// resolve closes the matching requests with no news of their calls.
func (s *step) resolve(matches func(Pending) bool, ifOpen deck.RequestStatus) {
	s.close(matches, func(r deck.Request) deck.RequestStatus {
		if r.Status == deck.Open {
			return ifOpen
		}
		return deck.Unconfirmed
	})
}

func (s *step) close(matches func(Pending) bool, status func(deck.Request) deck.RequestStatus) {
	known := len(s.requests)
	s.Requests = slices.DeleteFunc(s.Requests, func(p Pending) bool {
		// Only the screen says when a dialog that was read from it is gone.
		if !matches(p) || isDialog(p) && s.event.Kind != deck.KindEnd && s.event.Kind != deck.KindRequest {
			return false
		}
		if p.Request.Status = status(p.Request); p.Request.Status == deck.AtTerminal {
			p.Request.By = deck.TerminalUser
		}
		s.requests = append(s.requests, p.Request)
		return true
	})
	for _, closed := range s.requests[known:] {
		s.closeDialogOf(closed.OpenedAt)
	}
}

// closeDialogOf takes down the dialog that came with a request, ahead of the agent's own report.
func (s *step) closeDialogOf(openedAt time.Time) {
	if !s.asks() && (s.Dialog.What == "" || s.Dialog.Reported && s.Dialog.At.After(openedAt.Add(-dialogLead))) {
		s.closeDialog()
	}
}
