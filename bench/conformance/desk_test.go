package conformance

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/config/need"
)

// desk is one agent in a terminal, which setup has connected to a running deckd.
type desk struct {
	*lab.Lab
	adapter
	cli
	agent  string
	daemon *lab.Daemon
	// id is empty until the first prompt, before which some agents have no session.
	id string
}

// eachAgent runs a test with each agent, on a desk of its own.
func eachAgent(t *testing.T, test func(*testing.T, *desk)) {
	eachAgentThat(t, func(adapter) bool { return true }, test)
}

func answersItself(a adapter) bool { return !a.byKeyboard }
func takesKeys(a adapter) bool     { return a.byKeyboard }

func eachAgentThat(t *testing.T, fits func(adapter) bool, test func(*testing.T, *desk)) {
	t.Parallel()
	name := t.Name()
	for _, agent := range slices.Sorted(maps.Keys(adapters)) {
		if !fits(adapters[agent]) {
			continue
		}
		t.Run(agent, func(t *testing.T) {
			if everyday := adapters[agent].everyday; everyday != nil && !slices.Contains(everyday, name) {
				need.All(t)
			}
			t.Parallel()
			d := &desk{Lab: lab.New(t), adapter: adapters[agent], agent: agent}
			d.Git("init", "-b", "trunk")
			// Long enough that no hold for a subagent runs out on a busy machine.
			d.Setenv("DECKD_REQUESTS_BLOCKING_HOLD", "1h")
			open := d.install(d.Lab)
			d.daemon = d.Deckd()
			d.Deckctl("setup", "--yes", "--no-service")
			d.cli = open()
			test(t, d)
		})
	}
}

// prompt types a prompt that starts a script, and waits until the session is on the board.
func (d *desk) prompt(steps ...model.Action) *model.Script {
	d.T.Helper()
	script := d.Prompt(steps...)
	if d.id == "" {
		d.id = lab.Await(d.Lab, "one session of "+d.agent, ops.ListSessions, ops.SessionFilter{}, func(live []deck.Session) bool {
			return len(live) == 1 && live[0].Agent == d.agent && slices.Contains(live[0].Can, deck.CanSend)
		})[0].ID
	}
	return script
}

// finishTurn runs a turn that only replies.
func (d *desk) finishTurn(reply string) {
	d.T.Helper()
	d.prompt(model.Say(reply))
	d.AwaitDone(d.id, reply)
}

func (d *desk) await(what string, condition func(deck.SessionDetail) bool) {
	d.T.Helper()
	d.AwaitSession(d.id, what, condition)
}

// awaitCommand waits until the one open request is for a command, and the terminal asks too.
func (d *desk) awaitCommand(command model.Shell) deck.Request {
	d.T.Helper()
	open := lab.Await(d.Lab, "a request for "+string(command), ops.ListRequests, ops.None{}, func(open []deck.Request) bool {
		return len(open) == 1 && strings.Contains(open[0].Summary, string(command))
	})
	if !open[0].Blocking {
		d.AwaitScreen(d.dialog)
	}
	return lab.Call(d.Lab, ops.GetRequest, ops.RequestRef{ID: open[0].ID})
}

func (d *desk) awaitNoDialog() {
	d.T.Helper()
	d.Eventually(func() error { return lab.Unless(!d.Shows(d.dialog), "the terminal's dialog stays open") })
}

// startTool begins a turn, and returns while its first call runs. The call ends when NAME.release exists.
func (d *desk) startTool(name string, rest ...model.Action) *model.Script {
	d.T.Helper()
	command := d.Blocker(name)
	script := d.prompt(append([]model.Action{command}, rest...)...)
	d.Deckctl("approve", d.awaitCommand(command).ID)
	d.AwaitFile(name + ".started")
	d.await("running", func(s deck.SessionDetail) bool { return s.State == deck.Working && s.Activity == deck.Running })
	return script
}

// awaitCutShort waits until the turn is over without having finished.
func (d *desk) awaitCutShort(how string) {
	d.T.Helper()
	d.await("idle after "+how, func(s deck.SessionDetail) bool {
		return s.State == deck.Idle && s.Activity != deck.Done && s.Tool == "" && s.Requests == 0 && !s.Stopping
	})
}

func (d *desk) wantOneRow() {
	d.T.Helper()
	if live := lab.JSON[[]deck.Session](d.Lab, "ls", "--json"); len(live) != 1 || live[0].ID != d.id {
		d.T.Errorf("ls gives %+v, want only %s", live, d.id)
	}
}
