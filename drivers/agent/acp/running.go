package acp

import (
	"context"
	"slices"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent"
	"deckd/drivers/agent/child"
	"deckd/drivers/process"
)

// echoLife leaves time for what a process has said to come in by slower routes.
const echoLife = time.Minute

// Running knows the agents' processes, so that their own hooks, plugins and files do not report a chat a second time.
type Running struct {
	// Yield is as in agent.Host.
	Yield func(session string)

	mu       sync.Mutex
	children map[*child.Child]conversation
}

type conversation struct{ native, family string }

// start holds the lock, so that no hook of the process finds it unknown.
func (r *Running) start(run func() (*child.Child, error)) (*child.Child, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	started, err := run()
	if err != nil {
		return nil, err
	}
	if r.children == nil {
		r.children = map[*child.Child]conversation{}
	}
	r.children[started] = conversation{}
	go func() {
		<-started.Exited()
		time.AfterFunc(echoLife, func() {
			r.mu.Lock()
			defer r.mu.Unlock()
			delete(r.children, started)
		})
	}()
	return started, nil
}

func (r *Running) name(started *child.Child, held conversation) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.children[started] = held
}

// Family names the agent in whose archive a chat's usage lies, if deckd reads that.
func (r *Running) Family(session string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, held := range r.children {
		if held.native == session {
			return held.family
		}
	}
	return ""
}

// echoes reports whether a report only repeats what a chat's process says itself. Another process that takes up the conversation ends the chat's.
func (r *Running) echoes(report deck.Report, pid int) bool {
	var pids []int
	var known, runs bool
	r.mu.Lock()
	for started, held := range r.children {
		if pids = append(pids, started.Seat.PID); held.native == report.Session {
			select {
			case <-started.Exited():
			default:
				runs = true
			}
			known = true
		}
	}
	r.mu.Unlock()
	if len(pids) == 0 || report.Gate { // A gate reports nothing, and lets a deny reach calls that do not ask.
		return false
	}
	takes := false
	for _, event := range report.Events {
		takes = takes || event.Kind == deck.KindStart || event.Kind == deck.KindPrompt
		if event.Seat.PID > 0 {
			pid = event.Seat.PID
		}
	}
	switch {
	case pid > 0 && slices.ContainsFunc(append(process.Lineage(pid), pid), func(p int) bool { return slices.Contains(pids, p) }):
		return true
	case !known:
		return false
	case pid <= 0 || !process.Exists(pid):
		return runs || pid > 0
	case runs && takes:
		r.Yield(report.Session)
		for i := range report.Events {
			report.Events[i].At = time.Now() // From before the chat's end, they would pass for its own last words.
		}
		return false
	}
	return runs
}

// Hooks wraps another driver's translator.
func (r *Running) Hooks(hooks deck.Translator) deck.Translator { return siftedHooks{hooks, r} }

type siftedHooks struct {
	deck.Translator
	running *Running
}

func (h siftedHooks) Translate(hook deck.Hook) (deck.Report, error) {
	report, err := h.Translator.Translate(hook)
	if err == nil && hook.Local && len(report.Events) > 0 && h.running.echoes(report, hook.ParentPID) {
		report.Events = nil
	}
	return report, err
}

// Sessions wraps what the other drivers report to.
func (r *Running) Sessions(sessions agent.Sessions) agent.Sessions {
	return siftedSessions{sessions, r}
}

type siftedSessions struct {
	agent.Sessions
	running *Running
}

func (s siftedSessions) ReportAll(ctx context.Context, reports ...deck.Report) error {
	return s.Sessions.ReportAll(ctx, slices.DeleteFunc(slices.Clone(reports), func(report deck.Report) bool { return s.running.echoes(report, 0) })...)
}

func (s siftedSessions) Ask(ctx context.Context, report deck.Report) (deck.Asked, error) {
	if s.running.echoes(report, 0) {
		return unasked{}, nil
	}
	return s.Sessions.Ask(ctx, report)
}

// unasked is a request that the chat asks itself.
type unasked struct{}

func (unasked) ID() string { return "" }

func (unasked) Await(<-chan struct{}) *deck.Answer { return nil }
