package scene

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"deckd/actors/deck"
)

// Ask is a request as a device puts it.
type Ask struct {
	ID, Session string
	Kind        deck.RequestKind
	Title       string // the tool, or the kind
	// Text is all that a person must have seen in order to approve.
	Text   string
	Danger bool
	// Elsewhere says why no device may approve it, if none may.
	Elsewhere string
	choices   []Choice
}

// Choice is one key of an ask.
type Choice struct {
	Key    string // "1", "2" and so on; the same whichever choices are offered
	Label  string
	Answer deck.Answer
}

// Approves reports whether the choice lets the agent go on.
func (c Choice) Approves() bool { return c.Answer.Decision == deck.Allow }

func askOf(r deck.Request) *Ask {
	a := &Ask{ID: r.ID, Session: r.Session, Kind: r.Kind, Title: cmp.Or(r.Tool, string(r.Kind)), Danger: r.Danger, Text: textOf(r)}
	if len(r.Questions) == 0 {
		a.add("Allow", deck.Answer{Decision: deck.Allow})
	} else {
		a.addOptions(r.Questions[0])
	}
	if r.Kind != deck.DialogRequest {
		a.add("Deny", deck.Answer{Decision: deck.Deny})
	}
	switch {
	case r.Danger:
		a.Elsewhere = "it is flagged as dangerous"
	case r.Clipped, onlySummed(r):
		a.Elsewhere = tooLong
	case hides(a.Text), slices.ContainsFunc(a.choices, func(c Choice) bool { return hides(c.Label) }):
		a.Elsewhere = "it has characters that a screen hides"
	case len(r.Questions) > 1 || len(r.Questions) == 1 && (r.Questions[0].Multiple || len(r.Questions[0].Options) == 0):
		a.Elsewhere = "it takes more than one press"
	}
	return a
}

func hides(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool {
		return r != '\n' && r != '\t' && !unicode.IsPrint(r) || r == unicode.ReplacementChar
	})
}

// onlySummed is true of a request whose details are missing, as a hub's stored copy is, if its summary cannot stand for them.
func onlySummed(r deck.Request) bool {
	return r.Command+r.Plan+r.Path+r.Diff+r.Input == "" && len(r.Questions) == 0 && (r.Kind != deck.PermissionRequest || strings.HasSuffix(r.Summary, "…"))
}

func textOf(r deck.Request) string {
	parts := []string{cmp.Or(r.Command, r.Plan, r.Path, r.Summary), r.Diff}
	switch {
	case r.Kind == deck.QuestionRequest && len(r.Questions) > 0:
		parts = []string{r.Questions[0].Text}
	case r.Kind == deck.DialogRequest && len(r.Questions) > 0 && !strings.Contains(r.Questions[0].Text, parts[0]):
		parts = append(parts, r.Questions[0].Text)
	case r.Kind == deck.DialogRequest && len(r.Questions) > 0:
		parts[0] = r.Questions[0].Text
	case r.Command == "" && r.Plan == "" && r.Diff == "":
		parts = append(parts, r.Input)
	}
	return strings.Trim(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n"), " \t\n")
}

// addOptions leaves out those that widen permissions for good, which no key should do.
func (a *Ask) addOptions(question deck.Question) {
	for _, option := range question.Options {
		switch {
		case option.Lasting:
		case option.Means == deck.Deny && !slices.ContainsFunc(a.choices, func(c Choice) bool { return !c.Approves() }):
			a.add(option.Label, deck.Answer{Decision: deck.Deny})
		default:
			a.add(option.Label, deck.Answer{Decision: deck.Allow, Answers: [][]string{{option.Label}}})
		}
	}
}

func (a *Ask) add(label string, answer deck.Answer) {
	a.choices = append(a.choices, Choice{strconv.Itoa(len(a.choices) + 1), label, answer})
}

const tooLong = "it does not fit the screen"

// Refusal says why a device cannot approve, or is empty. whole means that it shows all of Text, and every label.
func (a *Ask) Refusal(whole bool) string {
	if a.Elsewhere == "" && !whole {
		return tooLong
	}
	return a.Elsewhere
}

// Choices lists what a device may offer. A denial is always among them, if the request has one.
func (a *Ask) Choices(whole bool) []Choice {
	if a.Refusal(whole) == "" {
		return a.choices
	}
	return slices.DeleteFunc(slices.Clone(a.choices), Choice.Approves)
}

// Press is a key that was pressed, with the request that it was drawn for.
type Press struct {
	Request, Key string
	// Whole means that the device showed all of the request.
	Whole bool
}

// Resolve turns a press into its answer.
func (s *Scene) Resolve(press Press) (Choice, error) {
	ask := s.Ask(press.Request)
	if ask == nil {
		return Choice{}, deck.Errorf(deck.Conflict, "that request is no longer open")
	}
	i := slices.IndexFunc(ask.choices, func(c Choice) bool { return c.Key == press.Key })
	if i < 0 {
		return Choice{}, deck.Errorf(deck.Invalid, "the request has no such choice")
	}
	if why := ask.Refusal(press.Whole); why != "" && ask.choices[i].Approves() {
		return Choice{}, deck.Errorf(deck.Forbidden, "approve this in the page or deckctl: %s", why)
	}
	return ask.choices[i], nil
}
