package alert

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"deckd/actors/deck"
)

const (
	nameLimit = 64
	// listed is how many sessions an alert names. With the limits on text, that keeps a push within its 4 KiB.
	listed = 4
)

// item is a need with its session as it stands.
type item struct {
	kind    deck.AlertKind
	session deck.SessionDetail
	task    *deck.Notice
}

var verbs = map[deck.AlertKind]struct{ one, many string }{
	deck.AlertNeedsYou: {"needs you", "need you"},
	deck.AlertFailed:   {"failed", "failed"},
	deck.AlertBudget:   {"has a budget alert", "have a budget alert"},
	deck.AlertWatchdog: {"may be stuck", "may be stuck"},
	deck.AlertFinished: {"finished", "finished"},
}

// compose words an alert. It tells only the most pressing need of each session.
func compose(items []item, policy deck.AlertPolicy) deck.Alert {
	kinds := deck.AlertKind("").Values()
	slices.SortFunc(items, func(a, b item) int {
		return cmp.Or(slices.Index(kinds, a.kind)-slices.Index(kinds, b.kind), a.session.Since.Compare(b.session.Since), strings.Compare(a.session.ID, b.session.ID))
	})
	told := map[string]bool{}
	items = slices.DeleteFunc(items, func(i item) bool {
		defer func() { told[i.session.ID] = true }()
		return told[i.session.ID]
	})
	first := items[0]
	if len(items) > 1 {
		return deck.Alert{Kind: first.kind, Title: tally(items), Body: list(items, policy), Link: "#/", Tag: "several", Sessions: len(items)}
	}
	if first.task != nil {
		return first.taskAlert(policy)
	}
	s := &first.session
	alert := deck.Alert{Kind: first.kind, Title: first.headline(policy), Link: "#/session/" + s.ID, Tag: s.ID, Sessions: 1, Session: s.ID}
	plain, detail := first.describe()
	alert.Body = fmt.Sprintf("%s on %s %s.", s.Agent, clean(s.Machine, nameLimit), plain)
	if policy.Details && detail != "" {
		alert.Body += "\n" + clean(detail, 2*deck.SummaryLimit)
	}
	if first.kind == deck.AlertNeedsYou && len(s.OpenRequests) > 0 {
		alert.Request = s.OpenRequests[0].ID
		alert.Link = "#/request/" + alert.Request
	}
	return alert
}

func (i item) headline(policy deck.AlertPolicy) string {
	name := cmp.Or(clean(i.session.Project, nameLimit), i.session.Agent)
	if i.task != nil {
		name = strings.TrimSuffix("task "+i.task.Task+" of "+clean(i.task.Project, nameLimit), " of ")
	}
	if title := clean(i.session.Title, nameLimit); policy.Titles && title != "" {
		name = title + " (" + name + ")"
	}
	if i.session.Relayed {
		name += " on " + clean(i.session.Machine, nameLimit)
	}
	return name + " " + verbs[i.kind].one
}

// describe returns words of deckd's own, and a detail that may hold commands or code.
func (i item) describe() (plain, detail string) {
	s := &i.session
	switch {
	case i.kind == deck.AlertFinished:
		return "has finished its turn", s.LastReply
	case i.kind == deck.AlertFailed:
		return "stopped with an error", s.Reason
	case i.kind == deck.AlertBudget && s.Budget == deck.BudgetExceeded:
		return "is stopped by a budget", s.BudgetNote
	case i.kind == deck.AlertBudget:
		return "is near the cap of a budget", s.BudgetNote
	case i.kind == deck.AlertWatchdog:
		return map[deck.Finding]string{
			deck.Stalled: "has long been silent", deck.Looping: "fails at the same call again and again", deck.Restarted: "hung and was restarted",
		}[s.Watchdog], s.WatchdogNote
	case len(s.OpenRequests) == 0:
		return "waits in its terminal", s.Reason
	}
	request := s.OpenRequests[0]
	plain = map[deck.RequestKind]string{
		deck.PermissionRequest: "asks to use " + cmp.Or(clean(request.Tool, nameLimit), "a tool"),
		deck.QuestionRequest:   "has a question", deck.PlanRequest: "has a plan to approve", deck.DialogRequest: "waits on a dialog",
	}[request.Kind]
	if request.Danger {
		plain += ", flagged as dangerous"
	}
	if more := len(s.OpenRequests) - 1; more > 0 {
		plain += ", and has " + deck.Count(more, "more request")
	}
	return plain, request.Summary
}

// tally counts sorted items by kind, as in "2 sessions need you, 3 finished".
func tally(items []item) string {
	var parts []string
	noun := "session"
	if slices.ContainsFunc(items, func(i item) bool { return i.task != nil }) {
		if noun = "task"; slices.ContainsFunc(items, func(i item) bool { return i.task == nil }) {
			noun = "item"
		}
	}
	for len(items) > 0 {
		kind, count := items[0].kind, 1
		for count < len(items) && items[count].kind == kind {
			count++
		}
		who, verb := fmt.Sprint(count), verbs[kind].many
		if parts == nil {
			who = deck.Count(count, noun)
		}
		if count == 1 {
			verb = verbs[kind].one
		}
		parts, items = append(parts, who+" "+verb), items[count:]
	}
	return strings.Join(parts, ", ")
}

func list(items []item, policy deck.AlertPolicy) string {
	var lines []string
	for _, i := range items[:min(len(items), listed)] {
		lines = append(lines, i.headline(policy))
	}
	if more := len(items) - listed; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// clean makes one line of text, without characters that steer a terminal or turn the direction of writing.
func clean(text string, limit int) string {
	return deck.Line(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, text), limit)
}
