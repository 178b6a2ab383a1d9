package carry

import (
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func TestMain(m *testing.M) { lab.Main(m) }

// machine is a home with deckd and one agent.
type machine struct {
	*lab.Lab
	name   string
	agent  *lab.Agent
	resume func(session string) *lab.Console
}

var installers = map[string]func(*machine){
	"claude": func(m *machine) {
		claude := m.Claude(lab.CurrentClaude)
		m.agent, m.resume = claude.Agent, func(session string) *lab.Console { return claude.Open("--resume", session) }
	},
	"codex": func(m *machine) {
		codex := m.Codex()
		m.agent, m.resume = codex.Agent, func(session string) *lab.Console { return codex.Open("resume", session) }
	},
	"opencode": func(m *machine) {
		opencode := m.Opencode()
		m.agent, m.resume = opencode.Agent, func(session string) *lab.Console { return opencode.Open("--session", session) }
	},
}

func newMachine(t *testing.T, agent, project string) *machine {
	m := &machine{Lab: lab.New(t), name: agent}
	m.Work = filepath.Join(m.Dir, project)
	m.Must(os.MkdirAll(m.Work, 0o700))
	installers[agent](m)
	m.Deckd()
	return m
}

func (m *machine) turn(chat *lab.ChatView, text, reply string) (*model.Script, []deck.Block) {
	m.T.Helper()
	script := m.agent.Script(model.Say(reply))
	chat.Say(script.Cue + " " + text)
	_, blocks := chat.AwaitReply(reply)
	return script, blocks
}

// awaitStored waits until the agent has written a reply, which is some time after it gave it.
func (m *machine) awaitStored(id, reply string) (story []string) {
	m.T.Helper()
	lab.Await(m.Lab, "the stored reply "+reply, ops.ReadThread, ops.ThreadPage{SessionRef: ref(id)}, func(thread deck.Thread) bool {
		story = lab.Story(thread.Blocks)
		return slices.Contains(story, "reply "+reply)
	})
	return story
}

func (m *machine) entries(id string) []deck.Entry {
	return lab.Call(m.Lab, ops.ReadConversation, ops.EntryPage{SessionRef: ref(id)}).Page
}

func (m *machine) responses() int64 {
	return lab.JSON[deck.UsageReport](m.Lab, "usage", "--json").Total.Responses
}

func (m *machine) wantImport(status string, args ...string) {
	m.T.Helper()
	got := lab.JSON[struct{ Status, Cwd string }](m.Lab, append([]string{"import", "--json"}, args...)...)
	if got.Status != status || got.Cwd != m.Work {
		m.T.Fatalf("the import gave %+v, want %s in %s", got, status, m.Work)
	}
}

func ref(id string) ops.SessionRef { return ops.SessionRef{ID: id} }

func solanaKeypair(l *lab.Lab) string {
	_, key, err := ed25519.GenerateKey(nil)
	l.Must(err)
	l.Write("id.json", strings.ReplaceAll(fmt.Sprintf("%d", key), " ", ","))
	return l.Path("id.json")
}

// travel gives a conversation a subagent, and takes it to another home, where its agent's own terminal goes on with it.
func travel(here, there *machine, chat *lab.ChatView, archive, key string) *model.Script {
	t := here.T
	// The helper of Claude and Codex works in the background. It ends after the turn, so that the story is always the same.
	gate := make(model.Gate)
	release := sync.OnceFunc(func() { close(gate) })
	helper := here.agent.Script(model.Together{gate, model.Say("The helper found sloes.")})
	if here.name == "opencode" {
		release()
	}
	chat.Say(here.agent.Script(model.Delegate{Name: "helper", Script: helper}, model.Say("Asked.")).Cue + " Ask a helper about quinces.")
	chat.Await("the reply", func(chat deck.Chat, _ []deck.Block) bool { return chat.LastReply == "Asked." })
	if release(); here.name == "claude" { // It makes a turn of the news.
		chat.AwaitReply("Done.")
		here.awaitStored(chat.ID, "Done.")
	}
	chat.Await("the helper's end", func(chat deck.Chat, _ []deck.Block) bool { return chat.State == deck.Idle && len(chat.Subagents) == 0 })
	helped := func(entry deck.Entry) bool { return entry.Subagent && strings.Contains(entry.Text, "sloes") }
	here.Eventually(func() error {
		return lab.Unless(slices.ContainsFunc(here.entries(chat.ID), helped), "the helper has not replied")
	})
	here.awaitStored(chat.ID, "Asked.")
	here.Deckctl("kill", chat.ID)
	here.AwaitState(chat.ID, deck.Ended)
	story := here.awaitStored(chat.ID, "Asked.")
	here.Deckctl("export", chat.ID, "-o", archive, "--key", key)

	there.wantImport("added", archive, "--key", key, "--cwd", there.Work)
	if got := there.awaitStored(chat.ID, "Asked."); !slices.Equal(got, story) {
		t.Errorf("there it tells %q, want %q", got, story)
	}
	if cwd := lab.Call(there.Lab, ops.GetChat, ref(chat.ID)).Cwd; cwd != there.Work {
		t.Errorf("there its folder is %s, want %s", cwd, there.Work)
	}
	if !slices.ContainsFunc(there.entries(chat.ID), helped) {
		t.Error("the helper's thread did not come along")
	}
	script := there.resume(chat.ID).Prompt(model.Say("Resumed."))
	there.awaitStored(chat.ID, "Resumed.")
	wantBody(t, script, "quinces", true)
	wantBody(t, script, "Asked.", true)
	if heard := requestText(t, script); !strings.Contains(heard, there.Dir+"/src/R&") {
		t.Errorf("the model was not told of its new folder %s", there.Work)
	}
	return script
}

func twoMachines(t *testing.T, agent string) (here, there *machine, archive, key string) {
	here, there = newMachine(t, agent, "app"), newMachine(t, agent, "src/R&D shöp")
	return here, there, filepath.Join(here.Dir, "out.age"), solanaKeypair(here.Lab)
}

func (m *machine) start() *lab.ChatView {
	return m.FollowChat(lab.Call(m.Lab, ops.StartChat, ops.NewChat{ChatPlace: ops.ChatPlace{Agent: m.name, Dir: m.Work}}).ID)
}

func TestAForkGoesOnInAnotherHomeAndComesBack(t *testing.T) {
	t.Parallel()
	for _, agent := range []string{"claude", "codex"} {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			here, there, archive, key := twoMachines(t, agent)
			parent := here.start()
			_, blocks := here.turn(parent, "the word is damson", "Noted.")
			here.turn(parent, "only the parent knows of medlars", "Kept.")
			here.awaitStored(parent.ID, "Kept.")
			first := blocks[slices.IndexFunc(blocks, func(b deck.Block) bool { return b.Kind == deck.UserBlock })]
			fork := here.FollowChat(lab.Call(here.Lab, ops.ForkChat, ops.ChatFork{SessionRef: ref(parent.ID), Block: first.ID}).ID)
			script := travel(here, there, fork, archive, key)
			wantBody(t, script, "damson", true)
			wantBody(t, script, "medlars", false)

			lab.Await(there.Lab, "the turn's end", ops.GetChat, ref(fork.ID), func(chat deck.Chat) bool {
				return chat.State == deck.Ended || chat.State == deck.Idle && chat.LastReply == "Resumed."
			})
			there.Deckctl("export", fork.ID, "-o", archive, "--key", key, "--force")
			lab.Call(here.Lab, ops.SetChat, ops.ChatChange{SessionRef: ref(fork.ID)})
			here.WantRefused("is open here", "import", archive, "--key", key)
			here.Deckctl("kill", fork.ID)
			here.AwaitState(fork.ID, deck.Ended)
			before := here.responses()
			here.wantImport("updated", archive, "--key", key)
			if after := here.responses(); after != before+1 {
				t.Errorf("one more turn took the count of responses from %d to %d", before, after)
			}
			script, _ = here.turn(here.FollowChat(fork.ID), "back home", "Home.")
			wantBody(t, script, "damson", true)
			wantBody(t, script, "Resumed.", true)
			here.wantImport("unchanged", archive, "--key", key)
		})
	}
}

// Each of opencode's commands takes seconds to start, so it makes only the way out.
func TestOpencodeGoesOnInAnotherHome(t *testing.T) {
	t.Parallel()
	here, there, archive, key := twoMachines(t, "opencode")
	travel(here, there, here.start(), archive, key)
}

func requestText(t testing.TB, script *model.Script) string {
	var body any
	if err := json.Unmarshal([]byte(script.LongestBody()), &body); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprint(body)
}

func wantBody(t testing.TB, script *model.Script, text string, want bool) {
	t.Helper()
	if strings.Contains(script.LongestBody(), text) != want {
		t.Errorf("that the model hears %q is %t", text, !want)
	}
}
