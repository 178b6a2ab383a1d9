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
	case r.Clipped:
		a.Elsewhere = tooLong
	case onlySummed(r):
		a.Elsewhere = "deckd has only its summary here"
	case hides(a.Title), hides(a.Text), slices.ContainsFunc(a.choices, func(c Choice) bool { return hides(c.Label) }):
		a.Elsewhere = "it has characters that a screen hides"
	case len(r.Questions) > 1 || len(r.Questions) == 1 && (r.Questions[0].Multiple || len(r.Questions[0].Options) == 0):
		a.Elsewhere = "it takes more than one press"
	}
	return a
}

func hides(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool {
		return r != '\n' && r != '\t' && !unicode.IsPrint(r) || r == unicode.ReplacementChar || unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
	})
}

// onlySummed is true of a request whose details are missing, as in a hub's stored copy: a summary loses line breaks and arguments.
// A tool that takes no arguments still has its folder.
func onlySummed(r deck.Request) bool {
	bare := r.Command+r.Plan+r.Path+r.Diff+r.Input == "" && len(r.Questions) == 0
	return bare && (r.Cwd == "" || r.Kind != deck.PermissionRequest || strings.HasSuffix(r.Summary, "…"))
}

// textOf leaves out only what it would say twice. A summary may hold what nothing else does, such as the host that a command gets to reach.
func textOf(r deck.Request) string {
	parts := []string{cmp.Or(r.Command, r.Plan, r.Path), r.Diff, r.Input}
	if len(r.Questions) > 0 {
		parts = append(parts, r.Questions[0].Text)
	}
	switch text, summary := joined(parts), strings.TrimSuffix(r.Summary, "…"); {
	case text == "":
		return joined([]string{r.Summary})
	case r.Summary == r.Tool, strings.Contains(text, summary), strings.HasPrefix(deck.Line(text, deck.PathLimit), summary):
		return text
	case strings.HasSuffix(r.Summary, parts[0]):
		parts = parts[1:]
	}
	return joined(append([]string{r.Summary}, parts...))
}

func joined(parts []string) string {
	return strings.Trim(strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), "\n"), " \t\n")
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

// Wording changes with anything that a person decides by.
func (a *Ask) Wording() string {
	parts := []string{a.ID, a.Title, a.Text, a.Elsewhere}
	for _, choice := range a.choices {
		parts = append(parts, choice.Label, string(choice.Answer.Decision))
	}
	return deck.Digest(parts...)
}

// Press is a key that was pressed, with the request that it was drawn for.
type Press struct {
	Request, Key string
	// Whole means that the device showed all of the request.
	Whole   bool
	wording string
}

// Press makes the press of a choice's key. It holds only while the request reads as it does now.
func (a *Ask) Press(key string, whole bool) Press { return Press{a.ID, key, whole, a.Wording()} }

// Resolve turns a press into its answer.
func (s *Scene) Resolve(press Press) (Choice, error) {
	ask := s.Ask(press.Request)
	if ask == nil {
		return Choice{}, deck.Errorf(deck.Conflict, "that request is no longer open")
	}
	if ask.Wording() != press.wording {
		return Choice{}, deck.Errorf(deck.Conflict, "the request has changed; look at it again")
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
