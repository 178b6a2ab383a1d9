package requests

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
)

// ClippedWarning goes with a request that deckd has cut.
const ClippedWarning = "Part of this is left out; read it whole in the agent's terminal."

// Summary describes a request in one line.
func Summary(r deck.Request) string {
	summary := screen.RevealLine(deck.Clip(r.Summary, deck.SummaryLimit))
	if r.Kind == deck.PermissionRequest {
		return screen.RevealLine(r.Tool) + ": " + summary
	}
	return string(r.Kind) + ": " + summary
}

// Print shows all that a person needs in order to decide, and the commands that answer.
func Print(env *cli.Env, r deck.Request, session deck.Session) {
	out := env.Out
	what, asker := string(r.Kind), cli.Label(session)
	if r.Kind == deck.PermissionRequest {
		what = screen.RevealLine(r.Tool)
	}
	if r.Subagent != "" {
		asker += ", subagent " + screen.Line(r.Subagent)
	}
	out.Printf("%s  %s  %s  %s\n", screen.Yellow.Of(r.ID), screen.Bold.Of(what), asker, screen.Dim.Of(env.Ago(r.OpenedAt)))
	if r.Danger {
		out.Printf("  %s\n", screen.Red.Of(strings.TrimSuffix("DANGER: "+screen.RevealLine(strings.Join(r.Dangers, "; ")), ": ")))
	}
	PrintDetail(out, r)
	if r.Clipped {
		out.Printf("  %s\n", screen.Red.Of(ClippedWarning))
	}
	if r.Blocking {
		out.Printf("  The agent shows no dialog of its own for another %s.\n", screen.Span(r.ExpiresAt.Sub(env.Now())))
	}
	switch {
	case session.Unreachable:
		out.Printf("  %s\n", screen.Red.Of(screen.Line(session.Machine)+" is unreachable, so this cannot be answered from here now."))
	case session.Relayed && !slices.Contains(session.Can, deck.CanAnswer):
		out.Printf("  %s\n", screen.Dim.Of("Answer this on "+screen.Line(session.Machine)+"."))
	default:
		printCommands(out, r, env.MayAct(session))
	}
}

// PrintDetail shows what a request asks for.
func PrintDetail(out *screen.Printer, r deck.Request) {
	for _, field := range [][2]string{{"says", r.Description}, {"in", r.Cwd}, {"file", r.Path}} {
		if field[1] != "" && r.Kind == deck.PermissionRequest {
			out.Printf("  %s %s\n", screen.Dim.Of(field[0]), screen.RevealLine(field[1]))
		}
	}
	switch body := cmp.Or(r.Command, r.Plan, r.Input); {
	case len(r.Questions) > 0:
		for i := range r.Questions {
			printQuestion(out, r.Questions, i)
		}
	case r.Diff != "":
		out.Quote(screen.Reveal(r.Diff), screen.DiffStyle)
	case body != "":
		out.Quote(screen.Reveal(body), nil)
	case r.Summary != r.Path:
		out.Quote(screen.Reveal(r.Summary), nil)
	}
}

func printQuestion(out *screen.Printer, questions []deck.Question, index int) {
	question := questions[index]
	lines := []string{screen.Line(question.Text)}
	if strings.Contains(question.Text, "\n") && question.Closed {
		lines[0] = screen.Reveal(question.Text) // A dialog's own lines.
	}
	if len(questions) > 1 {
		lines[0] = fmt.Sprintf("(%d/%d) %s", index+1, len(questions), lines[0])
	}
	if question.Multiple {
		lines[0] += " (one or more)"
	}
	if question.Closed {
		lines[0] += " (options only)"
	} else if question.Number {
		lines[0] += " (a number)"
	}
	for i, option := range question.Options {
		line := "  - " + screen.Line(option.Label)
		if Numbered(question) {
			line = fmt.Sprintf("  %d. %s", i+1, screen.Line(option.Label))
		}
		if option.Description != "" {
			line += ": " + screen.Line(option.Description)
		}
		if option.Lasting {
			line += " (lasts; needs scope act)"
		}
		lines = append(lines, line)
	}
	out.Quote(strings.Join(lines, "\n"), nil)
}

func printCommands(out *screen.Printer, r deck.Request, act bool) {
	offer := func(verb, rest, effect string) {
		command := screen.Cyan.Of(strings.TrimSpace("deckctl " + verb + " " + r.ID + " " + rest))
		if effect == "" {
			out.Printf("  %s\n", command)
		} else {
			out.Printf("  %s  %s\n", command, screen.Dim.Of("# "+screen.RevealLine(effect)))
		}
	}
	if r.Kind == deck.DialogRequest {
		for _, bare := range []struct {
			verb     string
			decision deck.Decision
		}{{"approve", deck.Allow}, {"deny", deck.Deny}} {
			if option, found := (deck.Answer{Decision: bare.decision}).Chosen(r); found {
				offer(bare.verb, "", option.Label)
			}
		}
		offer("answer", "OPTION", "its number or label")
		return
	}
	if r.Kind == deck.QuestionRequest {
		hint := "an option or your own words"
		if slices.ContainsFunc(r.Questions, func(q deck.Question) bool { return q.Closed || q.Number }) {
			hint = "as each question says"
		}
		offer("answer", strings.Repeat("ANSWER ", len(r.Questions)), hint)
	} else {
		offer("approve", "", "")
	}
	if !act {
		r.Grants = nil
	} else if r.Kind == deck.PermissionRequest {
		offer("approve", "--always", "exactly this, for this session")
	}
	for _, grant := range r.Grants {
		offer("approve", "--grant "+screen.Line(grant.ID), grant.Label)
	}
	offer("deny", "[--reason TEXT]", "")
	if r.Blocking {
		offer("release", "", "leave it to the agent's own dialog")
	}
}
