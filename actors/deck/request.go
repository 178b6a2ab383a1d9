package deck

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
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

// Decision is the heart of an answer.
type Decision string

// The decisions. Release leaves the request to the agent's own dialog.
const (
	Allow   Decision = "allow"
	Deny    Decision = "deny"
	Release Decision = "release"
)

// Values lists every decision.
func (Decision) Values() []Decision { return []Decision{Allow, Deny, Release} }

// Answer is a person's reply to a request.
type Answer struct {
	Decision Decision   `json:"decision"`
	Reason   string     `json:"reason,omitempty" doc:"With deny: what the agent is told."`
	Always   bool       `json:"always,omitempty" doc:"Also allow this exact action for the rest of the session. Needs act."`
	Grant    string     `json:"grant,omitempty" doc:"The id of one of the request's grants. Needs act."`
	Command  string     `json:"command,omitempty" doc:"Run this instead of the request's command. Needs act."`
	Answers  [][]string `json:"answers,omitempty" doc:"For each question in order: option labels or free text."`
}

// Scope returns the least scope that may give this answer.
func (a Answer) Scope() Scope {
	if a.Always || a.Grant != "" || a.Command != "" {
		return ScopeAct
	}
	return ScopeAnswer
}

// Check says why the answer does not fit the request, if it does not.
func (a Answer) Check(r Request) error {
	switch {
	case !slices.Contains(a.Decision.Values(), a.Decision):
		return Errorf(Invalid, `decision must be "allow", "deny" or "release", not %q`, Line(string(a.Decision), SummaryLimit))
	case a.Decision != Allow && (a.Scope() == ScopeAct || len(a.Answers) > 0):
		return Errorf(Invalid, `always, grant, command and answers go with "allow" only`)
	case a.Decision != Deny && a.Reason != "":
		return Errorf(Invalid, `a reason goes with "deny" only`)
	case a.Always && r.Kind != PermissionRequest:
		return Errorf(Invalid, "a %s cannot be allowed always", r.Kind)
	case a.Command != "" && r.Command == "":
		return Errorf(Invalid, "request %s has no command to edit", r.ID)
	case a.Command != "" && r.Clipped:
		return Errorf(Invalid, "the command of request %s is too long to edit here", r.ID)
	case a.Command != "" && !r.Editable:
		return Errorf(Invalid, "this agent cannot take an edited command; deny request %s and give the command as the reason", r.ID)
	case a.Command != "" && strings.TrimSpace(a.Command) == "":
		return Errorf(Invalid, "the edited command is blank")
	case a.Command != "" && a.Always:
		return Errorf(Invalid, "an edited command is allowed once; it cannot go with always")
	case a.Grant != "" && !slices.ContainsFunc(r.Grants, func(g Grant) bool { return g.ID == a.Grant }):
		return Errorf(Invalid, "request %s offers no grant %q", r.ID, Line(a.Grant, SummaryLimit))
	case r.Kind == DialogRequest && a.Reason != "":
		return Errorf(Invalid, "a dialog takes no reason; send it as a message afterwards")
	case r.Kind == DialogRequest && a.Decision == Release:
		return Errorf(Invalid, "request %s is the agent's own dialog already", r.ID)
	case r.Kind == DialogRequest && len(a.Answers) == 0:
		if _, found := a.Chosen(r); !found {
			return Errorf(Invalid, "no option of request %s plainly means %s; choose one, as with `deckctl answer %s`", r.ID, a.Decision, r.ID)
		}
	case a.Decision == Allow:
		return a.checkAnswers(r)
	}
	return nil
}

// Chosen returns the option of a dialog that the answer names or, if it is bare, means.
func (a Answer) Chosen(r Request) (Option, bool) {
	if r.Kind != DialogRequest || len(r.Questions) != 1 {
		return Option{}, false
	}
	for _, option := range r.Questions[0].Options {
		if len(a.Answers) == 0 && option.Means == a.Decision || len(a.Answers) == 1 && slices.Equal(a.Answers[0], []string{option.Label}) {
			return option, true
		}
	}
	return Option{}, false
}

func (a Answer) checkAnswers(r Request) error {
	if len(a.Answers) != len(r.Questions) {
		return Errorf(Invalid, "request %s asks %d question(s) and got %d answer(s)", r.ID, len(r.Questions), len(a.Answers))
	}
	for i, choices := range a.Answers {
		if len(choices) == 0 || slices.ContainsFunc(choices, func(c string) bool { return strings.TrimSpace(c) == "" }) {
			return Errorf(Invalid, "question %d has no answer", i+1)
		}
		if len(choices) > 1 && !r.Questions[i].Multiple {
			return Errorf(Invalid, "question %d takes one answer, not %d", i+1, len(choices))
		}
		for _, choice := range choices {
			if wanted := r.Questions[i].lacks(choice); wanted != "" {
				return Errorf(Invalid, "question %d takes %s, not %q", i+1, wanted, Line(choice, SummaryLimit))
			}
		}
	}
	return nil
}

// lacks says what the question takes, if that is not this choice.
func (q Question) lacks(choice string) string {
	if _, err := strconv.ParseFloat(strings.TrimSpace(choice), 64); q.Number && err != nil {
		return "a number"
	}
	if q.Closed && !slices.ContainsFunc(q.Options, func(o Option) bool { return o.Label == choice }) {
		return "one of its options"
	}
	return ""
}

// Settled is the error for an answer that comes too late. It says who won.
func (r Request) Settled() error {
	why := "nothing waits on it any more"
	switch {
	case r.Status == AtTerminal || r.Status == Superseded:
		why = "it was answered at the terminal"
	case r.Answer != nil:
		why = r.By + " answered " + string(r.Answer.Decision) + " first"
	case r.Status == Expired || r.Status == Released:
		why = "it " + map[RequestStatus]string{Expired: "expired", Released: "was released"}[r.Status]
		if !r.Headless {
			why += "; the agent's own dialog decides"
		}
	}
	return &Error{Code: Conflict, Message: "request " + r.ID + " is settled: " + why, Request: &r}
}

// Describe says for the audit log what the answer decided.
func (a Answer) Describe(r Request) string {
	text := string(a.Decision)
	if a.Always {
		text += " always"
	}
	if i := slices.IndexFunc(r.Grants, func(g Grant) bool { return g.ID == a.Grant }); i >= 0 {
		text += " with the grant: " + r.Grants[i].Label
	}
	if option, found := a.Chosen(r); found {
		text = "chose " + strconv.Quote(Line(option.Label, SummaryLimit))
	}
	if r.Summary != "" {
		text += ": " + Line(r.Summary, SummaryLimit)
	}
	if a.Command != "" {
		text += "; edited to: " + a.Command
	}
	return text
}
