package chat

import (
	"maps"
	"slices"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

// adapter is what the suite must know about one agent.
type adapter struct {
	// install puts the agent into a lab. In its usual mode each model.Shell must ask for permission.
	// resume runs the agent's own command for going on with a session in a terminal, and returns once it takes input.
	install func(*lab.Lab) (agent *lab.Agent, resume func(session string) *lab.Console)
	// mode is one that is not the usual one.
	mode string
	// yields means that the shared proof has a terminal take a running chat over, where the agent's own test does not.
	yields bool
}

// adapters are keyed by the names in the registry.
var adapters = map[string]adapter{}

func TestMain(m *testing.M) { lab.Main(m) }

// desk is a running deckd with one agent on its PATH.
type desk struct {
	*lab.Lab
	adapter
	name   string
	agent  *lab.Agent
	resume func(session string) *lab.Console
	daemon *lab.Daemon
}

func newDesk(t *testing.T, name string) *desk {
	d := &desk{Lab: lab.New(t), adapter: adapters[name], name: name}
	d.agent, d.resume = d.install(d.Lab)
	return d
}

func eachAgent(t *testing.T, test func(*testing.T, *desk)) {
	t.Parallel()
	for _, name := range slices.Sorted(maps.Keys(adapters)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, newDesk(t, name))
		})
	}
}

func (d *desk) start(choices ops.ChatChoices) *lab.ChatView {
	d.T.Helper()
	return d.FollowChat(lab.Call(d.Lab, ops.StartChat, ops.NewChat{ChatPlace: ops.ChatPlace{Agent: d.name, Dir: d.Work}, ChatChoices: choices}).ID)
}

// prompt sends a message that starts a script.
func (d *desk) prompt(chat *lab.ChatView, steps ...model.Action) *model.Script {
	d.T.Helper()
	script := d.agent.Script(steps...)
	chat.Say(script.Cue)
	return script
}

func (d *desk) wantStory(what string, blocks []deck.Block, want ...string) {
	d.T.Helper()
	if story := lab.Story(blocks); !slices.Equal(story, want) {
		d.T.Errorf("%s tells %q, want %q", what, story, want)
	}
}

// awaitStored waits until the agent's own store tells a story, when read in small pages.
func (d *desk) awaitStored(id string, want ...string) (blocks []deck.Block) {
	d.T.Helper()
	d.Eventually(func() error {
		blocks = nil
		for page := (ops.ThreadPage{SessionRef: ref(id), Limit: 2}); ; {
			thread := lab.Call(d.Lab, ops.ReadThread, page)
			if blocks, page.Before = append(thread.Blocks, blocks...), thread.Before; page.Before == "" {
				return lab.Unless(slices.Equal(lab.Story(blocks), want), "the store tells %q, want %q", lab.Story(blocks), want)
			}
		}
	})
	return blocks
}

func ref(id string) ops.SessionRef { return ops.SessionRef{ID: id} }

func working(chat deck.Chat, _ []deck.Block) bool { return chat.State == deck.Working && chat.PID != 0 }
