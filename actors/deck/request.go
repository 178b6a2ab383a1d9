package deck

import (
	"cmp"
	"slices"
	"time"
)

// RequestKind says what an agent waits for.
type RequestKind string

// The kinds of request.
const (
	PermissionRequest RequestKind = "permission"
	QuestionRequest   RequestKind = "question"
	PlanRequest       RequestKind = "plan"
	// DialogRequest is read from a terminal's screen. It has one closed question, and no expiry.
	DialogRequest RequestKind = "dialog"
)

// Values lists every kind of request.
func (RequestKind) Values() []RequestKind {
	return []RequestKind{PermissionRequest, QuestionRequest, PlanRequest, DialogRequest}
}

// RequestStatus is where a request stands.
type RequestStatus string

// An open request is either answered through deckd (sent, then one of the next three) or closed without an answer.
const (
	Open        RequestStatus = "open"
	Sent        RequestStatus = "sent"
	Delivered   RequestStatus = "delivered"
	Superseded  RequestStatus = "superseded"
	Unconfirmed RequestStatus = "unconfirmed"
	AtTerminal  RequestStatus = "answered_at_terminal"
	Released    RequestStatus = "released"
	Expired     RequestStatus = "expired"
	Withdrawn   RequestStatus = "withdrawn"
)

// Values lists every status.
func (RequestStatus) Values() []RequestStatus {
	return []RequestStatus{Open, Sent, Delivered, Superseded, Unconfirmed, AtTerminal, Released, Expired, Withdrawn}
}

// Request is something that an agent waits on.
type Request struct {
	ID        string        `json:"id"`
	Session   string        `json:"session"`
	Kind      RequestKind   `json:"kind"`
	Tool      string        `json:"tool"`
	Summary   string        `json:"summary" doc:"For a shell call, the command."`
	Danger    bool          `json:"danger"`
	Status    RequestStatus `json:"status"`
	OpenedAt  time.Time     `json:"opened_at"`
	ExpiresAt time.Time     `json:"expires_at,omitzero"`
	Subagent  string        `json:"subagent,omitempty" doc:"The name of the subagent that asks."`
	Blocking  bool          `json:"blocking,omitempty" doc:"The agent shows no dialog of its own until this is released or expires."`

	RequestDetail

	Answer *Answer `json:"answer,omitempty"`
	By     string  `json:"by,omitempty" doc:"Who settled it."`
	Key    string  `json:"key,omitempty" doc:"The idempotency key of the answer that won."`

	BodyExpired bool `json:"body_expired,omitempty" doc:"Its summary and details are gone with age."`
}

// RequestDetail is what a person needs in order to decide. The stream leaves it out.
type RequestDetail struct {
	Dangers     []string   `json:"dangers,omitempty" doc:"Why the request is flagged."`
	Description string     `json:"description,omitempty" doc:"The agent's own words for what it wants."`
	Cwd         string     `json:"cwd,omitempty"`
	Command     string     `json:"command,omitempty" doc:"A shell command."`
	Editable    bool       `json:"editable,omitempty" doc:"An answer may replace the command."`
	Headless    bool       `json:"headless,omitempty" doc:"The agent has no dialog to fall back on."`
	Path        string     `json:"path,omitempty"`
	Diff        string     `json:"diff,omitempty" doc:"A unified diff."`
	Input       string     `json:"input,omitempty" doc:"The arguments of any other tool, as indented JSON."`
	Plan        string     `json:"plan,omitempty"`
	Questions   []Question `json:"questions,omitempty"`
	Grants      []Grant    `json:"grants,omitempty" doc:"Wider permissions that the agent offers."`
	Clipped     bool       `json:"clipped,omitempty" doc:"Part of the command, diff, input or plan is left out."`
}

// Question is one question of a request. Free text answers it too, unless it is closed.
type Question struct {
	Text     string   `json:"text"`
	Header   string   `json:"header,omitempty"`
	Multiple bool     `json:"multiple,omitempty"`
	Closed   bool     `json:"closed,omitempty" doc:"Only its options answer it."`
	Number   bool     `json:"number,omitempty" doc:"Only a number answers it."`
	Options  []Option `json:"options,omitempty"`
}

// Option is a suggested answer.
type Option struct {
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
	// Only a dialog's options have these.
	Means   Decision `json:"means,omitempty" doc:"A bare allow or deny chooses this option."`
	Lasting bool     `json:"lasting,omitempty" doc:"It widens or may widen permissions beyond one action, and needs act."`
}

// Grant is a permission that reaches beyond the action that was asked for.
type Grant struct {
	ID    string `json:"id"`
	Label string `json:"label" doc:"What it allows, and for how long."`
}

// Fit cuts the request's texts to what deckd keeps, and flags it if it has dangers or its command was cut.
func (r *Request) Fit() {
	for _, text := range []*string{&r.Command, &r.Diff, &r.Input, &r.Plan} {
		r.Clipped = r.Clipped || len(*text) > DetailLimit
		*text = Clip(*text, DetailLimit)
	}
	if r.Clipped && r.Command != "" {
		r.Editable, r.Dangers = false, append(slices.Clip(r.Dangers), "too long to show in full")
	}
	r.Tool, r.Description = Line(r.Tool, NameLimit), Line(r.Description, 2*SummaryLimit)
	r.Cwd, r.Path = Clip(r.Cwd, PathLimit), Clip(r.Path, PathLimit)
	r.Summary, r.Danger = Clip(cmp.Or(r.Summary, r.Command, r.Tool), PathLimit), len(r.Dangers) > 0

	const maxQuestions, maxOptions, optionLimit = 32, 32, 4 * SummaryLimit
	r.Questions = slices.Clone(r.Questions[:min(len(r.Questions), maxQuestions)])
	for i := range r.Questions {
		q := &r.Questions[i]
		q.Text, q.Header = Clip(q.Text, PathLimit), Line(q.Header, NameLimit)
		q.Options = slices.Clone(q.Options[:min(len(q.Options), maxOptions)])
		for j, option := range q.Options {
			q.Options[j].Label, q.Options[j].Description = Clip(option.Label, optionLimit), Clip(option.Description, optionLimit)
		}
	}
}

// Brief returns the request as the stream carries it.
func (r Request) Brief() Request {
	r.RequestDetail = RequestDetail{}
	if !r.Blocking {
		r.ExpiresAt = time.Time{} // Hours away, and not worth its bytes.
	}
	r.Summary = Line(r.Summary, SummaryLimit)
	return r
}
