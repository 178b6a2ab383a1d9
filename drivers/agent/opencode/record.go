package opencode

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
)

// record is one line from the plugin. plugin/src/sessions.ts says what each type holds.
type record struct {
	ID, Type, Session string
	At                int64 // Unix microseconds
	Subagent          *subagent
	Facts             facts
	Call              call
	Request           request
	Error             *failure
	Remaining         []subagent

	Text, Key, Why, Version     string
	Typed, Prompted, Unfinished bool
	Attempt                     int
	// Heard is the last of the session's events before a turn's end.
	Heard string
	// Message is the command that brought a prompt, and Command the one that ended with Status.
	Message, Command string
	Status           int
}

type subagent struct{ ID, Title, Agent string }

type facts struct {
	Directory, Title, Agent, Model, Variant string
	Used, Window                            int
}

type call struct {
	ID, Tool, Status string
	Input            map[string]string
	Patched          []string
	MCP              []string // each SERVER/TOOL that the tool's name can mean
	Blocked          bool
	Exit, Millis     int
}

type failure struct {
	Name, Message string
	Status        int
}

func parse(line []byte) (r record, err error) {
	if err := json.Unmarshal(line, &r); err != nil {
		return record{}, deck.Errorf(deck.Invalid, "not a record of deckd's opencode plugin: %v", err)
	}
	return r, nil
}

// report translates a record of a process. It needs nothing of the records before, which another deckd may have had.
func (r *record) report(pid int) (deck.Report, error) {
	events, known := r.events()
	if !known {
		return deck.Report{}, deck.Errorf(deck.NotFound, "unknown record %q", deck.Line(r.Type, deck.NameLimit))
	}
	at := time.UnixMicro(max(r.At, 0))
	if now := time.Now(); at.After(now) { // A seat cannot be stored with a year past 9999.
		at = now
	}
	for i := range events {
		e := &events[i]
		e.Source, e.At = deck.FromLink, at
		e.Seat.PID, e.Seat.AliveAt = pid, e.At
		if r.Subagent != nil {
			e.Subagent = new(r.Subagent.named())
		}
	}
	report := deck.Report{ID: r.ID, Agent: Name, Session: r.Session, Events: events}
	return report, report.Check()
}

// thread is the session as opencode knows it, which for a subagent is its own.
func (r *record) thread() string {
	if r.Subagent != nil {
		return r.Subagent.ID
	}
	return r.Session
}

func (r *record) events() (events []deck.Event, known bool) {
	var e deck.Event
	switch r.Type {
	case "start":
		e = deck.Event{Kind: deck.KindStart, Facts: r.Facts.told(), Seat: deck.Seat{Dir: r.Facts.Directory}}
	case "facts":
		e = deck.Event{Kind: deck.KindFacts, Facts: r.Facts.told()}
	case "end":
		e = deck.Event{Kind: deck.KindEnd, Text: endings[r.Why]}
	case "prompt":
		if e = (deck.Event{Kind: deck.KindPrompt, Text: r.Text, Key: deck.Clip(r.Key, deck.NameLimit)}); !r.Typed {
			e.Kind = deck.KindWake
		}
	case "busy", "retry", "retried":
		e = r.work()
	case "idle":
		e = r.ending()
	case "compacting":
		e = deck.Event{Kind: deck.KindCompactStart}
	case "compacted":
		e = deck.Event{Kind: deck.KindCompactEnd}
	case "call":
		e = deck.Event{Kind: deck.KindToolStart, Call: r.Call.begun(r.Facts.Directory)}
	case "called":
		e = deck.Event{Kind: deck.KindToolEnd, Call: r.Call.ended()}
	case "asked":
		e = r.asked()
	case "replied":
		// The status takes down the dialog that deckd shows for a request that it has released.
		return []deck.Event{r.Request.resolved(), {Kind: deck.KindStatus, Status: deck.Working}}, true
	default:
		return nil, false
	}
	if r.Subagent != nil && (e.Kind == deck.KindCompactStart || e.Kind == deck.KindCompactEnd) {
		return nil, true
	}
	return []deck.Event{e}, true
}

var endings = map[string]string{
	"left":        deck.MovedOn,
	"deleted":     "the session was deleted",
	"archived":    "the session was archived",
	"crowded out": "the server has too many newer sessions",
}

func (r *record) work() deck.Event {
	switch {
	case r.Type == "retry":
		return deck.Event{Kind: deck.KindStatus, Status: deck.Working, Text: fmt.Sprintf("retrying (attempt %d): %s", r.Attempt, r.Text)}
	case r.Type == "busy" && r.Subagent != nil:
		return deck.Event{Kind: deck.KindSubagentStart}
	}
	return deck.Event{Kind: deck.KindStatus, Status: deck.Working}
}

func (r *record) ending() deck.Event {
	e := deck.Event{Kind: deck.KindReply, Text: r.Text}
	for _, remaining := range r.Remaining {
		e.Remaining = append(e.Remaining, remaining.named())
	}
	switch {
	case r.Subagent != nil:
		e.Kind, e.Remaining = deck.KindSubagentEnd, nil
	case r.Error != nil && r.Error.Name != "MessageAbortedError":
		e.Kind, e.Text = deck.KindError, r.Error.reason()
	case r.Error != nil || r.Prompted && r.Unfinished:
		e.Kind, e.Text = deck.KindInterrupt, ""
	case !r.Prompted && r.Text == "" && len(e.Remaining) == 0:
		e.Kind, e.Status = deck.KindStatus, deck.Idle // A compaction, or a command that the user ran.
	}
	return e
}

func (f *failure) reason() string {
	if f.Status != 0 {
		return fmt.Sprintf("HTTP %d: %s", f.Status, cmp.Or(f.Message, f.Name))
	}
	return cmp.Or(f.Message, f.Name)
}

func (s subagent) named() deck.Subagent {
	name := cmp.Or(s.Agent, "subagent")
	if task := strings.TrimSuffix(s.Title, " (@"+s.Agent+" subagent)"); task != "" {
		name += ": " + task
	}
	return deck.Subagent{ID: deck.Clip(s.ID, deck.NameLimit), Name: deck.Line(name, deck.NameLimit)}
}

var placeholderTitle = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(New|Child) session - \d{4}-\S+Z$`) })

func (f facts) told() deck.Facts {
	told := deck.Facts{Cwd: f.Directory, Model: f.Model, Mode: f.Agent, ContextUsed: f.Used, ContextWindow: f.Window}
	if f.Variant != "default" {
		told.Effort = f.Variant
	}
	if !placeholderTitle().MatchString(f.Title) {
		told.Title = f.Title
	}
	return told
}

func activity(tool string) deck.Activity {
	switch {
	case slices.Contains([]string{"read", "grep", "glob", "list", "lsp", "webfetch", "websearch", "skill"}, tool):
		return deck.Reading
	case slices.Contains([]string{"edit", "write", "apply_patch"}, tool):
		return deck.Editing
	case slices.Contains([]string{"question", "todowrite", "plan_enter", "plan_exit"}, tool):
		return deck.Thinking
	case tool == "task":
		return deck.Delegating
	}
	return deck.Running
}

func (c call) begun(dir string) *deck.Call {
	in := c.Input
	summary := cmp.Or(in["command"], deck.Within(dir, in["filePath"]), in["pattern"], in["url"], in["query"], in["description"], in["name"], in["path"])
	begun := &deck.Call{
		ID: deck.Clip(c.ID, deck.NameLimit), Tool: deck.Line(c.Tool, deck.NameLimit),
		Summary: deck.Line(summary, deck.SummaryLimit), Activity: activity(c.Tool),
	}
	return begun.Editing(dir, append(c.Patched, in["filePath"])...)
}

func (c call) ended() *deck.Call {
	ended := &deck.Call{ID: deck.Clip(c.ID, deck.NameLimit), Result: deck.Succeeded, Millis: c.Millis}
	if c.Status != "completed" && c.Blocked {
		ended.Result = deck.NotRun
	} else if c.Status != "completed" || c.Exit != 0 {
		ended.Result = deck.Failed
	}
	return ended
}

// hooks translates the records that the plugin left in the spool, and its gates.
type hooks struct{}

func (hooks) Translate(hook deck.Hook) (deck.Report, error) {
	r, err := parse(hook.Payload)
	switch {
	case hook.Live && r.Type != "gate":
		return deck.Report{}, deck.Errorf(deck.Invalid, "opencode has no hooks; it reports through the plugin that `deckctl setup` installs")
	case err != nil:
		return deck.Report{}, err
	case hook.Live:
		return r.gate(), nil
	}
	return r.report(hook.PID)
}
