package task

import "deckd/actors/deck"

// Record is all that is stored of a task.
type Record struct {
	deck.Task
	deck.TaskWork
	Progress
	Version int `json:"-"`
}

// Progress is what a step needs to go on after a crash.
type Progress struct {
	// Key makes a repeat of the command that added the task return it.
	Key string `json:"key,omitempty"`
	// Resumed does so for the last command that resumed it.
	Resumed string `json:"resumed,omitempty"`
	// Seq counts the steps, so that one which was overtaken changes nothing.
	Seq   int   `json:"seq,omitempty"`
	Place Place `json:"place,omitzero"`
	SetUp bool  `json:"set_up,omitempty"`
	// Advised means that its model is the scorecard's choice.
	Advised bool `json:"advised,omitempty"`
	// Access is its worker's, as settled when it last started.
	Access deck.Access `json:"access,omitempty"`

	Worker Seat `json:"worker,omitzero"`
	Critic Seat `json:"critic,omitzero"`
	// CriticSeq is the step that the reviewer was called for.
	CriticSeq int `json:"critic_seq,omitempty"`
	// Sessions are all its workers and reviewers.
	Sessions []string `json:"sessions,omitempty"`
	// Retired is a worker that is to be ended before another starts.
	Retired string `json:"retired,omitempty"`

	// These count from the last time that a person took the task in hand, and the first and last also from a success.
	Fixes    int `json:"fixes,omitempty"`
	Rounds   int `json:"rounds,omitempty"`
	Replaced int `json:"replaced,omitempty"`
	// Reported is why its worker says that it cannot go on.
	Reported     string `json:"reported,omitempty"`
	ReviewAsked  bool   `json:"review_asked,omitempty"`
	PublishAsked bool   `json:"publish_asked,omitempty"`
	// Answered is the feedback that its worker has been given.
	Answered []string `json:"answered,omitempty"`
}

// Seat is deckd's conversation with a worker or a reviewer.
type Seat struct {
	Session string `json:"session,omitempty"`
	Agent   string `json:"agent,omitempty"`
	// Dir is a reviewer's checkout.
	Dir string `json:"dir,omitempty"`
	// Briefed means that the session has answered a message with the task's whole text.
	Briefed bool `json:"briefed,omitempty"`
	// Recast means that the session has yet to take the task's model and effort.
	Recast bool `json:"recast,omitempty"`

	// Owed means that a message is to be sent or answered: the brief if need be, and Say.
	Owed bool   `json:"owed,omitempty"`
	Say  string `json:"say,omitempty"`
	// Sent counts the messages and so keys them. Message is the id of the last, once it is queued.
	Sent    int    `json:"sent,omitempty"`
	Message string `json:"message,omitempty"`
	// Heard is the number of the last event that was acted on.
	Heard int64 `json:"heard,omitempty"`

	Again   bool `json:"again,omitempty"`
	Retries int  `json:"retries,omitempty"`
	Stalls  int  `json:"stalls,omitempty"`
	// Stalled means that deckd has stopped the turn itself.
	Stalled bool `json:"stalled,omitempty"`
	// Nudged means that a reviewer has been reminded of its verdict, after the reply in Earlier.
	Nudged  bool   `json:"nudged,omitempty"`
	Earlier string `json:"earlier,omitempty"`
}

// tell makes text the next message.
func (s *Seat) tell(text string) {
	s.Owed, s.Say, s.Message, s.Again, s.Retries, s.Stalls, s.Stalled = true, text, "", false, 0, 0, false
	s.Sent++
}

// repeat sends the last message again, since its turn came to nothing.
func (s *Seat) repeat() {
	s.Owed, s.Message, s.Again = true, "", true
	s.Sent++
}

// Startable reports whether the task is ready once its blockers are done.
func (r *Record) Startable() bool {
	return r.Status == deck.TaskQueued && r.Step == deck.NoStep && !r.Proposed && !r.IsParent()
}

// Live reports whether deckd must know the task from its start.
func (r *Record) Live() bool { return r.Step != deck.NoStep || r.employs() }

// employs reports whether its worker still has the duty.
func (r *Record) employs() bool {
	return r.Worker.Session != "" && !r.Status.Finished() && r.Status != deck.TaskQueued
}

// atWork reports whether it counts against the scheduler's concurrency.
func (r *Record) atWork() bool {
	return r.Step != deck.NoStep && r.Step != deck.StepMerge && r.Step != deck.StepGather && r.Step != deck.StepClose
}
