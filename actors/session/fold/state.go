// Package fold derives a session's state from its events. It is pure: no clock, no I/O, no actors.
package fold

import (
	"cmp"
	"slices"
	"time"

	"deckd/actors/deck"
)

// Version is the format of a stored State.
const Version = 1

// Bounds on what one session remembers. Past one, the oldest entry goes.
const (
	maxCalls     = 64
	maxFinished  = 32
	maxSubagents = 64
	maxAlways    = 256
)

// State is all that deckd knows about a session. Apply never changes the State that it is given.
type State struct {
	Version int    `json:"version"`
	ID      string `json:"id"`
	Agent   string `json:"agent"`

	Facts       deck.Facts     `json:"facts,omitzero"`
	Seat        deck.Seat      `json:"seat,omitzero"`
	Folder      string         `json:"folder,omitempty"`    // the name of the first cwd
	FirstDir    string         `json:"first_dir,omitempty"` // set once it has left that
	Name        string         `json:"name,omitempty"`      // given in deckd; it outranks the agent's titles
	Forgotten   bool           `json:"forgotten,omitempty"` // it has ended, and is in no list
	Pin         int            `json:"pin,omitempty"`
	Bequest     []deck.Message `json:"bequest,omitempty"` // its queue, between /clear and the next session
	FirstPrompt string         `json:"first_prompt,omitempty"`
	ReplyLine   string         `json:"reply_line,omitempty"`
	StartedAt   time.Time      `json:"started_at"`
	Since       time.Time      `json:"since"`
	UpdatedAt   time.Time      `json:"updated_at"`

	// Phase is the main thread's own state. Requests, dialogs and subagents lie on top of it.
	Phase  deck.State `json:"phase"`
	Reason string     `json:"reason,omitempty"`
	Clocks Clocks     `json:"clocks"`
	// Failure is why a turn last failed. It outlasts the phase.
	Failure string `json:"failure,omitempty"`
	// ConcludedBy is the source that said how the last stretch of work ended, once one has.
	ConcludedBy deck.Source `json:"concluded_by,omitempty"`
	// Unhooked counts the turns with the last reply's words whose end only the transcript has told of.
	Unhooked int `json:"unhooked,omitempty"`
	// Paused means that the main thread has replied and will go on when its subagents finish.
	Paused bool `json:"paused,omitempty"`
	// PausedBy and PausedText are the ending that the pause put off.
	PausedBy   deck.Kind `json:"paused_by,omitempty"`
	PausedText string    `json:"paused_text,omitempty"`
	Unseen     bool      `json:"unseen,omitempty"`
	// Busy means that the agent's own status shows a turn, and so will also show when that is really over.
	Busy bool `json:"busy,omitempty"`
	// Ending is how the turn will have ended by then, unless one of the user's own hooks makes it go on.
	Ending deck.Kind `json:"ending,omitempty"`
	// AfterCompaction is the phase that follows the compaction in progress.
	AfterCompaction deck.State `json:"after_compaction,omitempty"`
	Dialog          Dialog     `json:"dialog,omitzero"`
	Stop            Stop       `json:"stop,omitzero"`
	Budget          Budget     `json:"budget,omitzero"`
	Chat            Chat       `json:"chat,omitzero"`
	Watch           Watch      `json:"watch,omitzero"`

	Offers Offers `json:"offers,omitzero"`
	// Hooked means that hooks or a link write the timeline, and the transcript only repairs what they miss.
	Hooked    bool   `json:"hooked,omitempty"`
	PromptKey string `json:"prompt_key,omitempty"`

	Calls     []Call          `json:"calls,omitempty"`
	Finished  []string        `json:"finished,omitempty"`  // ids of recent calls and subagents
	Overtaken []string        `json:"overtaken,omitempty"` // ids of calls whose end came without their start
	Subagents []deck.Subagent `json:"subagents,omitempty"`
	Requests  []Pending       `json:"requests,omitempty"`
	Always    []Permit        `json:"always,omitempty"`
	Outbox    []Outgoing      `json:"outbox,omitempty"`
	Evidence  []deck.Evidence `json:"evidence,omitempty"`
	Edits     []deck.Edit     `json:"edits,omitempty"`
}

// Clocks hold the time of the newest evidence of each sort. An older event is late and cannot contradict it.
type Clocks struct {
	Began    time.Time `json:"began,omitzero"`
	Work     time.Time `json:"work,omitzero"`
	Rest     time.Time `json:"rest,omitzero"`
	Ending   time.Time `json:"ending,omitzero"` // of a turn
	Spared   time.Time `json:"spared,omitzero"` // a reply said nothing of subagents
	Twin     time.Time `json:"twin,omitzero"`   // a hook told of an ending after the transcript
	NoDialog time.Time `json:"no_dialog,omitzero"`
	Status   time.Time `json:"status,omitzero"` // the agent itself said that it does not wait
	Hook     time.Time `json:"hook,omitzero"`
	Declined time.Time `json:"declined,omitzero"` // a person said that a failed turn is not to go on
	// Something other than the transcript last changed the setting.
	Model  time.Time `json:"model,omitzero"`
	Effort time.Time `json:"effort,omitzero"`
	Mode   time.Time `json:"mode,omitzero"`
}

// Offers are what each sort of source can do for the session.
type Offers struct {
	Hook     deck.Offer `json:"hook,omitempty"`
	Link     deck.Offer `json:"link,omitempty"`
	Terminal deck.Offer `json:"terminal,omitempty"` // what typing into its pane can do
	Files    deck.Offer `json:"files,omitempty"`
}

// Can reports whether any source gives the session an ability.
func (s *State) Can(ability deck.Ability) bool {
	pane, offers := &s.Seat.Pane, &s.Offers
	switch {
	case !s.Live():
		return false
	case s.InChat():
		return cmp.Or(s.Chat.Offer, chatOffer).Has(ability)
	case ability == deck.CanFocus:
		return pane.Host != ""
	case ability == deck.CanPeek:
		return pane.Host.Readable()
	case ability == deck.CanAttach:
		return pane.Host == deck.OwnTmux
	case ability == deck.CanKill:
		return pane.Terminal != ""
	}
	return s.Hooked && offers.Hook.Has(ability) || offers.Link.Has(ability) || offers.Files.Has(ability) || pane.Host.Readable() && offers.Terminal.Has(ability)
}

// Dialog is something in the agent's terminal that waits for a person.
type Dialog struct {
	What string    `json:"what"`
	At   time.Time `json:"at"`
	// Reported means that the agent's own status shows it, and so will also say when it is gone.
	Reported bool `json:"reported,omitempty"`
	// OnScreen means that it was read from the screen, which is watched until it is gone.
	OnScreen bool `json:"on_screen,omitempty"`
}

// Stop is a person's wish to end the turn. It stays in force after the first call that it stops,
// for that call's parallel siblings and in case the hook never got the reply.
type Stop struct {
	By        string   `json:"by"`
	Key       string   `json:"key,omitempty"` // so that a repeat of the command spares the next turn
	Main      bool     `json:"main,omitempty"`
	Subagents []string `json:"subagents,omitempty"`
}

// Stops reports whether calls in a subagent, or for nil in the main thread, are to be stopped.
func (s *State) Stops(subagent *deck.Subagent) bool {
	return s.Stop.Main || subagent != nil && slices.Contains(s.Stop.Subagents, subagent.ID)
}

// Call is a tool call in progress.
type Call struct {
	deck.Call
	Subagent string `json:"subagent,omitempty"`
	Passed   bool   `json:"passed,omitempty"` // it is past its permission check
}

// Pending is a request that is open, or whose answer the agent has yet to confirm.
type Pending struct {
	Request  deck.Request `json:"request"`
	CallID   string       `json:"call_id,omitempty"`
	Action   string       `json:"action,omitempty"`
	Subagent string       `json:"subagent,omitempty"`
}

// Permit allows one exact action for the rest of the session.
type Permit struct {
	Action string `json:"action"`
	By     string `json:"by"`
}

// New returns the state of a session about which nothing is known yet.
func New(id, agent string) State {
	return State{Version: Version, ID: id, Agent: agent}
}

// Exists reports whether any event has counted.
func (s *State) Exists() bool { return s.Phase != "" }

// Live reports whether the session belongs on the board.
func (s *State) Live() bool { return s.Exists() && s.Phase != deck.Ended }

// Pending finds a request that is open or awaits confirmation.
func (s *State) Pending(id string) (Pending, bool) {
	if i := s.pendingIndex(id); i >= 0 {
		return s.Requests[i], true
	}
	return Pending{}, false
}

func (s *State) pendingIndex(id string) int {
	return slices.IndexFunc(s.Requests, func(p Pending) bool { return p.Request.ID == id })
}

// Open lists the requests that can be answered.
func (s *State) Open() []deck.Request {
	open := []deck.Request{}
	for i := range s.Requests {
		if s.Requests[i].Request.Status == deck.Open {
			open = append(open, s.Requests[i].Request)
		}
	}
	return open
}

func (s *State) asks() bool {
	return slices.ContainsFunc(s.Requests, func(p Pending) bool { return p.Request.Status == deck.Open })
}

// Rewind sets clocks that lie in the future back, as after a step of the system clock.
// Otherwise every event would count as late until time caught up.
func (s *State) Rewind(now time.Time) {
	const slack = time.Second
	c := &s.Clocks
	for _, clock := range []*time.Time{
		&c.Began, &c.Work, &c.Rest, &c.Ending, &c.Spared, &c.Twin, &c.NoDialog, &c.Status, &c.Hook, &c.Declined, &c.Model, &c.Effort, &c.Mode,
		&s.Dialog.At, &s.Seat.AliveAt, &s.UpdatedAt,
	} {
		if clock.After(now.Add(slack)) {
			*clock = now.Add(-slack)
		}
	}
}

func (s State) clone() State {
	s.Calls = slices.Clone(s.Calls)
	s.Finished = slices.Clip(s.Finished) // Only ever appended to.
	s.Overtaken = slices.Clone(s.Overtaken)
	s.Always = slices.Clip(s.Always)
	s.Subagents = slices.Clone(s.Subagents)
	s.Requests = slices.Clone(s.Requests)
	s.Outbox = slices.Clone(s.Outbox)
	s.Evidence = slices.Clone(s.Evidence)
	return s
}

func bounded[T any](list []T, limit int, entry T) []T {
	return append(list[max(0, len(list)+1-limit):], entry)
}

func advance(clock *time.Time, to time.Time) {
	if to.After(*clock) {
		*clock = to
	}
}
