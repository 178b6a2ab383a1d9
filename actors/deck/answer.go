package deck

import (
	"slices"
	"strconv"
	"strings"
)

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
