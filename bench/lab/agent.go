package lab

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	"deckd/bench/model"
	"deckd/config/need"
)

// DummyKey is the only API key that an agent in the lab gets.
const DummyKey = "dummy-key-for-a-scripted-model"

// Agent is one release of a real agent in a lab, with a scripted model of its own.
type Agent struct {
	*model.Model
	Program  string
	ModelURL string
	lab      *Lab
}

// Agent adds a release that install-agents has installed to the lab's PATH, and serves a model in its wire format.
// Call it before Deckd, so that both see the same environment.
func (l *Lab) Agent(program, version string, wire func(*model.Model) http.Handler) *Agent {
	l.T.Helper()
	a := &Agent{Model: new(model.Model), Program: l.installed(program, version), lab: l}
	server := httptest.NewServer(wire(a.Model))
	l.T.Cleanup(func() {
		server.CloseClientConnections() // Frees a response that waits at a gate.
		server.Close()
	})
	a.ModelURL = server.URL
	l.Setenv("PATH", strings.Join([]string{filepath.Dir(a.Program), l.Getenv("PATH"), l.nodeFolder()}, ":"))
	l.Setenv("SHELL", "/bin/bash")
	// Claude Code and opencode run on Bun, and end too soon to repay most of what its compilers do.
	l.Env = append(l.Env, "BUN_JSC_useFTLJIT=0", "BUN_JSC_thresholdForJITAfterWarmUp=5000", "BUN_JSC_thresholdForJITSoon=1000",
		"BUN_JSC_thresholdForOptimizeAfterWarmUp=15000", "BUN_JSC_thresholdForOptimizeAfterLongWarmUp=15000", "BUN_JSC_thresholdForOptimizeSoon=15000")
	return a
}

// installed returns a program from install-agents, provided that it can be kept offline.
func (l *Lab) installed(program, version string) string {
	l.T.Helper()
	if errOnline != nil {
		need.Missing(l.T, fmt.Sprintf("a network namespace to keep the agent offline (%v)", errOnline))
	}
	agents := cmp.Or(os.Getenv("DECKD_TEST_AGENTS"), filepath.Join(Root(), ".cache", "agents"))
	path := filepath.Join(agents, program+"-"+version, "node_modules", ".bin", program)
	if !l.Exists(path) {
		need.Missing(l.T, fmt.Sprintf("%s %s (run bench/lab/install-agents)", program, version))
	}
	return path
}

// nodeFolder holds node alone: its own folder may also hold the machine's agents, which setup would find.
func (l *Lab) nodeFolder() string {
	link := filepath.Join(l.Dir, "node-bin", "node")
	if !l.Exists(link) {
		l.Must(os.Mkdir(filepath.Dir(link), 0o700))
		l.Must(os.Symlink(need.Program(l.T, "node"), link))
	}
	return filepath.Dir(link)
}

// Console is an agent as a person runs it, in a terminal.
type Console struct {
	*Terminal
	*model.Model
	draft func(screen string) string
}

// Console starts the agent in a terminal, and waits for nothing. draft picks the input box's text from a screen.
func (a *Agent) Console(draft func(screen string) string, args ...string) *Console {
	a.lab.T.Helper()
	return &Console{a.lab.Terminal(a.Program, args...), a.Model, draft}
}

// Draft is the text in the input box.
func (c *Console) Draft() string { return c.draft(c.Screen()) }

// Type puts a line into the input box.
func (c *Console) Type(text string) {
	c.lab.T.Helper()
	// A paste is lost while a dialog is still being taken down.
	c.lab.Eventually(func() error { return Unless(c.Draft() != "", "the screen has no input box") })
	c.Paste(text)
	pasted := time.Now()
	c.lab.Eventually(func() error { return Unless(strings.Contains(c.Draft(), text), "the input box does not hold %q", text) })
	time.Sleep(min(time.Since(pasted), 3*time.Second)) // An agent draws a paste before its keys know of it, the longer the busier it is.
}

// Enter types a line and submits it.
func (c *Console) Enter(text string) {
	c.lab.T.Helper()
	c.Type(text)
	c.PressUntil("Enter", func() bool { return !strings.Contains(c.Draft(), text) })
}

// lostAfter is when a prompt that is nowhere to be seen counts as lost: an agent that is still starting can empty its input box.
const lostAfter = 15 * time.Second

// Prompt starts a turn that follows the steps.
func (c *Console) Prompt(steps ...model.Action) *model.Script {
	c.lab.T.Helper()
	script := c.Script(steps...)
	c.Enter(script.Cue)
	seen := time.Now()
	c.lab.Eventually(func() error {
		switch {
		case script.Asked() > 0:
			return nil
		case strings.Contains(c.Draft(), script.Cue): // A half-drawn screen can pass for an Enter that was taken.
			if time.Since(seen) > lostAfter {
				c.Press("Enter")
				seen = time.Now()
			}
		case c.Shows(script.Cue):
			seen = time.Now()
		case time.Since(seen) > lostAfter:
			c.Press("BSpace") // An Enter that came too early has left a line break in the text's place.
			c.Enter(script.Cue)
			seen = time.Now()
		}
		return fmt.Errorf("%q: the agent has not asked the model", script.Cue)
	})
	return script
}

// AwaitAsked waits until the agent has asked the model for so many steps of a script.
func (l *Lab) AwaitAsked(script *model.Script, steps int) {
	l.T.Helper()
	l.Eventually(func() error {
		return Unless(script.Asked() >= steps, "%q: the agent asked for %d steps, want %d", script.Cue, script.Asked(), steps)
	})
}

// AwaitResults waits until the model has been told how so many tool calls ended.
func (l *Lab) AwaitResults(script *model.Script, count int) (results []model.Result) {
	l.T.Helper()
	l.Eventually(func() error {
		results = script.Results()
		return Unless(len(results) >= count, "%q: the model has the results %+v, want %d", script.Cue, results, count)
	})
	return results
}

// AwaitHeard waits until a text has reached the model that follows a script, and returns all that has.
func (l *Lab) AwaitHeard(script *model.Script, text string) (heard string) {
	l.T.Helper()
	l.Eventually(func() error {
		heard = script.Heard()
		return Unless(strings.Contains(heard, text), "%q: the model has not heard %q; the last it heard is %q", script.Cue, text, heard[max(0, len(heard)-1000):])
	})
	return heard
}

// Blocker is a shell command that makes NAME.started and then runs until NAME.release exists.
func (l *Lab) Blocker(name string) model.Shell {
	l.Write("block.sh", `touch "$1.started"; while [ -e "$1.started" ] && [ ! -e "$1.release" ]; do sleep 0.1; done`)
	return model.Shell("sh block.sh " + name)
}
