package opencode

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"deckd/actors/danger"
	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
)

// opencode's replies to a permission request. The plugin also words those to a question so.
const (
	replyOnce   = "once"
	replyAlways = "always"
	replyReject = "reject"
)

type request struct {
	ID, Permission, Directory, Workdir          string
	Command, Description, Filepath, Diff, Input string
	Patterns, Always, Files                     []string
	Questions                                   []deck.Question

	Reply   string
	Answers [][]string
}

func (r *record) asked() deck.Event {
	q := &r.Request
	shown := &deck.Request{Kind: deck.PermissionRequest, Tool: cmp.Or(r.Call.Tool, q.Permission)}
	shown.Cwd, shown.Description = absolute(q.Directory, q.Workdir), q.Description
	if r.Subagent != nil {
		shown.Subagent = r.Subagent.named().Name
	}
	asking := &deck.Call{ID: deck.Clip(r.Call.ID, deck.NameLimit)}
	if len(q.Questions) > 0 {
		shown.Kind, shown.Tool, shown.Summary, shown.Questions = deck.QuestionRequest, cmp.Or(shown.Tool, "question"), q.Questions[0].Text, q.Questions
	} else {
		q.describe(shown)
		asking.Action = q.action(shown)
	}
	return deck.Event{Kind: deck.KindRequest, Request: shown, Call: asking, Use: r.askedUse()}
}

func (q *request) describe(shown *deck.Request) {
	switch {
	case q.Command != "":
		shown.Summary, shown.Command, shown.Dangers = q.Command, q.Command, danger.Shell(q.Command)
	case q.Diff != "":
		q.describeEdit(shown)
	default:
		shown.Summary, shown.Path, shown.Input = cmp.Or(q.Filepath, q.patterns()), q.Filepath, jsonl.Indented([]byte(q.Input))
		if q.Filepath != "" && activity(shown.Tool) == deck.Editing {
			shown.Dangers = danger.Path(q.Filepath)
		}
	}
	switch q.Permission {
	case "external_directory":
		shown.Description = "Reaches outside the project: " + q.patterns()
	case "doom_loop":
		shown.Description = "The model keeps repeating this call."
	}
	// A grant that cannot be shown whole is not offered.
	if label := q.grant(); len(q.Always) > 0 && len(label) <= deck.PathLimit {
		shown.Grants = []deck.Grant{{ID: replyAlways, Label: label}}
	}
}

func (q *request) patterns() string {
	if slices.Equal(q.Patterns, []string{"*"}) {
		return ""
	}
	return strings.Join(q.Patterns, ", ")
}

func (q *request) describeEdit(shown *deck.Request) {
	files := slices.Compact(slices.Clone(q.Files))
	if len(files) == 0 {
		files = []string{q.Filepath}
	}
	for i, file := range files {
		file = absolute(q.Directory, file)
		shown.Dangers = append(shown.Dangers, danger.Path(file)...)
		if files[i] = deck.Within(q.Directory, file); len(files) == 1 {
			shown.Path = file
		}
	}
	slices.Sort(shown.Dangers)
	shown.Summary, shown.Diff, shown.Dangers = strings.Join(files, ", "), q.Diff, slices.Compact(shown.Dangers)
}

func (q *request) grant() string {
	what := q.Permission + "(" + strings.Join(q.Always, "), "+q.Permission+"(") + ")"
	if slices.Contains(q.Always, "*") {
		what = "every use of " + q.Permission
	}
	return "Allow " + what + " for all of this opencode's sessions in the folder, until it exits"
}

// action is empty where part of the request was cut, or nothing tells what the call does, so that no other call can match it.
func (q *request) action(shown *deck.Request) string {
	parts := append([]string{q.Permission, shown.Tool, shown.Cwd, q.Command, q.Filepath, q.Diff, q.Input}, slices.Concat(q.Patterns, q.Files)...)
	if q.Command+q.Diff+q.Input == "" || slices.ContainsFunc(parts, func(part string) bool { return len(part) > deck.DetailLimit }) {
		return ""
	}
	return deck.Digest(parts...)
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// resolved says what opencode acted on. Only the link on which an answer went can tell whose that was.
func (q *request) resolved() deck.Event {
	answer := &deck.Answer{Decision: deck.Allow}
	if q.Reply == replyReject {
		answer.Decision = deck.Deny
	}
	// The plugin names an asked record after its request, so that it counts once by any route.
	return deck.Event{Kind: deck.KindResolved, RequestID: deck.RequestID("0-" + q.ID), Answer: answer}
}

// answer words a person's answer. A bare rejection would end the turn, so a denial always has a text.
func (q *request) answer(a *deck.Answer) command {
	reason := cmp.Or(a.Reason, "No reason was given.")
	switch {
	case len(q.Questions) > 0 && a.Decision == deck.Allow:
		return command{Op: "answer", Request: q.ID, Reply: replyOnce, Answers: a.Answers}
	case len(q.Questions) > 0:
		return command{Op: "answer", Request: q.ID, Reply: replyOnce, Answers: slices.Repeat([][]string{{"I decline to answer. " + reason}}, len(q.Questions))}
	case a.Decision != deck.Allow:
		return command{Op: "permit", Request: q.ID, Reply: replyReject, Text: reason}
	case a.Grant == replyAlways:
		return command{Op: "permit", Request: q.ID, Reply: replyAlways}
	}
	return command{Op: "permit", Request: q.ID, Reply: replyOnce}
}
