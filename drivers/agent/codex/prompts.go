package codex

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	gopsutil "github.com/shirou/gopsutil/v4/process"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"deckd/actors/deck"
	"deckd/drivers/agent"
	"deckd/drivers/process"
	"deckd/drivers/watch"
)

const lookForCommand = time.Second

// prompts notices that a command was approved in a terminal outside the shared server.
// No hook or record tells of that, so it looks for the command's process while the session waits.
type prompts struct {
	agent.Host
	wake chan struct{}

	mu   sync.Mutex
	open map[string][]*prompt // by session
}

// prompt is a call that the terminal asks about.
type prompt struct {
	command string
	shell   bool
	pid     int
	elders  []int // the children that Codex had before it asked
}

func newPrompts(host agent.Host) *prompts {
	return &prompts{Host: host, wake: make(chan struct{}, 1), open: map[string][]*prompt{}}
}

// hear follows the hooks that open and close a prompt.
func (w *prompts) hear(p *payload, hook deck.Hook, pid int) {
	var asked *prompt
	if p.Event == "PermissionRequest" && hook.Live && pid != 0 {
		asked = &prompt{p.arguments.Command, p.Tool == shellTool, pid, children(pid)}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	switch open := w.open[p.Session]; {
	case asked != nil:
		w.open[p.Session] = append(open, asked)
		select {
		case w.wake <- struct{}{}:
		default:
		}
	case p.Event == "PostToolUse":
		if i := slices.IndexFunc(open, func(o *prompt) bool { return o.command == p.arguments.Command }); i >= 0 {
			w.open[p.Session] = slices.Delete(open, i, i+1)
		}
	case p.AgentID == "" && (p.Event == "Stop" || p.Event == "Interrupt"):
		delete(w.open, p.Session)
	}
}

func (w *prompts) serve(ctx context.Context) error {
	agenda := watch.NewAgenda[string]()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-w.wake:
		case <-agenda.Ready():
			for _, id := range agenda.Take() {
				event := deck.Event{Kind: deck.KindStatus, Source: deck.FromProcess, Status: deck.Working, At: time.Now()}
				if w.allRun(id) {
					if err := w.Sessions.ReportAll(ctx, watch.Report(Name, id, event)); err != nil {
						return err
					}
				}
			}
		}
		w.mu.Lock()
		for id := range w.open {
			agenda.Add(id, lookForCommand)
		}
		w.mu.Unlock()
	}
}

// allRun reports whether the last command that a session waited on has started. It forgets one that no longer waits.
func (w *prompts) allRun(id string) bool {
	session, _ := w.Sessions.Live(id)
	w.mu.Lock()
	open := slices.Clone(w.open[id])
	w.mu.Unlock()
	waits := session.State == deck.Waiting
	over := slices.DeleteFunc(open, func(p *prompt) bool { return waits && (session.Requests > 0 || !p.runs()) })

	w.mu.Lock()
	defer w.mu.Unlock()
	if w.open[id] = slices.DeleteFunc(w.open[id], func(p *prompt) bool { return slices.Contains(over, p) }); len(w.open[id]) > 0 {
		return false
	}
	delete(w.open, id)
	return waits && len(over) > 0
}

func (p *prompt) runs() bool {
	return p.shell && slices.ContainsFunc(children(p.pid), func(child int) bool {
		return !slices.Contains(p.elders, child) && belongsTo(process.Command(child), p.command)
	})
}

func children(pid int) (pids []int) {
	found, _ := (&gopsutil.Process{Pid: int32(pid)}).Children() //nolint:gosec // A process id fits, and what cannot be seen is no sign.
	for _, child := range found {
		pids = append(pids, int(child.Pid))
	}
	return pids
}

// belongsTo reports whether a process is the script's shell, or a command of the script that has taken the shell's place.
func belongsTo(arguments []string, script string) (found bool) {
	if len(arguments) == 0 || len(script) > 4*deck.DetailLimit {
		return false
	}
	if arguments[len(arguments)-1] == script {
		return true
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return false
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 || len(call.Args) > len(arguments) {
			return true
		}
		// An interpreter comes before the program's own words.
		rest, same := arguments[len(arguments)-len(call.Args):], true
		for i, word := range call.Args {
			text, err := "", error(nil)
			if same = same && isPlain(word.Parts); same {
				text, err = expand.Literal(new(expand.Config), word)
			}
			same = same && err == nil && (text == rest[i] || i == 0 && text == filepath.Base(rest[0]))
		}
		found = found || same
		return true
	})
	return found
}
