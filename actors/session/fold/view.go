package fold

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
)

// Shown is the state that people see. An open request outranks other activity.
func (s *State) Shown() deck.State {
	switch {
	case !s.Live():
		return s.Phase
	case s.Dialog.What != "" || s.asks():
		return deck.Waiting
	case len(s.Subagents) > 0:
		return deck.Working
	}
	return s.Phase
}

// View returns the session as people see it.
func (s *State) View(machine string) deck.SessionDetail {
	facts := &s.Facts
	open := s.Open()
	view := deck.Session{
		ID: s.ID, Agent: s.Agent, Origin: deck.Observed, Machine: machine, State: s.Shown(),
		Cwd: facts.Cwd, Project: cmp.Or(facts.Project, s.Folder), Branch: facts.Branch,
		Title: cmp.Or(s.Name, facts.Title, facts.AutoTitle, s.FirstPrompt),
		Model: facts.Model, Effort: facts.Effort, Mode: facts.Mode,
		ContextUsed: facts.ContextUsed, ContextWindow: facts.ContextWindow, CostUSD: facts.Spend.Cost.USD(),
		Budget: s.Budget.State, BudgetNote: s.Budget.Note, BudgetUnseen: s.Budget.Unseen,
		Watchdog: s.Watch.Finding, WatchdogNote: s.Watch.Note, WatchdogUnseen: s.Watch.Unseen,
		Can: []deck.Ability{}, Pin: s.Pin, LastReply: s.ReplyLine, Requests: len(open),
		StartedAt: display(s.StartedAt), Since: display(s.Since), UpdatedAt: display(s.UpdatedAt),
	}
	if s.Seat.Pane.Terminal != "" {
		view.Origin = deck.InTerminal
	}
	if s.InChat() {
		view.Origin = deck.InChat
	}
	if !s.Seat.SeatedAt.IsZero() {
		view.SeatedAt = display(s.Seat.SeatedAt)
	}
	if facts.Spend.Unpriced != "" {
		view.Unpriced = strings.Split(facts.Spend.Unpriced, "\n")
	}
	if len(s.Subagents) > 0 {
		view.Subagents = s.Subagents
	}
	for _, ability := range deck.CanAnswer.Values() {
		// An open request can be answered, whatever else is known.
		if s.Can(ability) || ability == deck.CanAnswer && len(open) > 0 {
			view.Can = append(view.Can, ability)
		}
	}
	if waiting := s.Continuation(); waiting != nil {
		view.ContinuesAt = waiting.SendAt
	}
	messages := s.messages()
	for _, message := range messages {
		if !message.Status.Settled() {
			view.Queued++
		}
	}
	view.Stopping = (s.Stop.Main || s.Budget.Halted) && (view.State == deck.Working || view.State == deck.Waiting)
	switch view.State {
	case deck.Working:
		s.describeWork(&view)
		if s.Phase == deck.Working {
			view.Reason = s.Reason
		}
	case deck.Waiting:
		s.describeWork(&view)
		view.Activity = deck.NoActivity
		if len(open) == 0 {
			view.Reason = s.Dialog.What
		} else if open[0].Kind == deck.QuestionRequest || view.ToolSummary == "" {
			view.ToolSummary = deck.Line(open[0].Summary, deck.SummaryLimit)
		}
	case deck.Idle:
		if view.Unseen = s.Unseen; s.Unseen {
			view.Activity = deck.Done
		}
	case deck.Errored, deck.Ended:
		view.Unseen, view.Reason = s.Unseen, s.Reason
	case deck.Starting:
	}
	return deck.SessionDetail{
		Session: view, Reply: facts.Reply, PID: s.Seat.PID, Transcript: s.Seat.Transcript, AgentVersion: facts.Version,
		Keyboard: s.Offers.Terminal, Linked: s.Offers.Link, OnScreen: s.Dialog.OnScreen, Edits: s.Edits, Failure: s.Failure,
		Pane: s.Seat.Pane, Seat: s.Seat, Began: s.began(), AgentCostUSD: facts.AgentCost.USD(), OpenRequests: open, Messages: messages, Evidence: append([]deck.Evidence{}, s.Evidence...),
	}
}

func (s *State) describeWork(view *deck.Session) {
	view.Activity = deck.Thinking
	if s.Paused || s.Phase != deck.Working {
		view.Activity = deck.Delegating
	}
	for _, call := range slices.Backward(s.Calls) {
		if view.Tool == "" || call.Subagent == "" {
			view.Tool, view.ToolSummary = call.Tool, call.Summary
		}
		if call.Subagent == "" {
			view.Activity = call.Activity
			break
		}
	}
	if s.AfterCompaction != "" {
		view.Activity = deck.Compacting
	}
}

// display rounds to what JavaScript's Date holds, so that a time survives a round trip through a page.
func display(at time.Time) time.Time { return at.Truncate(time.Millisecond).UTC() }
