package chat

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/drivers/process"
)

func mockDesk(t *testing.T) *desk {
	t.Parallel()
	d := &desk{Lab: lab.New(t), name: "mock"}
	d.configure(fmt.Sprintf(`
[acp]
mock.command = ["sh", %[1]q]
locked.command = ["env", "LOGGED_OUT=1", "sh", %[1]q]
newer.command = ["env", "VERSION=7", "sh", %[1]q]
absent.command = ["no-such-agent"]
mute.command = ["env", "KEY=hush", "sh", "-c", "echo unknown flag >&2; exit 2"]
`, filepath.Join(lab.Root(), "bench", "chat", "testdata", "acp-agent.sh")))
	d.daemon = d.Deckd()
	return d
}

func TestAnACPAgentShowsItsWorkAndDeclaresNoMore(t *testing.T) {
	d := mockDesk(t)
	d.Deckctl("rules", "add", "allow", "touch free*", "--everywhere")
	chat := d.start(ops.ChatChoices{})
	chat.Say("burst")
	if state, _ := chat.AwaitReply(strings.Repeat("x", 3000)); state.ContextUsed != 0 || !slices.Equal(state.Can, []deck.Ability{deck.CanAnswer, deck.CanStop, deck.CanSend, deck.CanKill}) {
		t.Errorf("it is %+v", state)
	}
	chat.Say("work")
	state, blocks := chat.AwaitReply("Meanwhile.")
	if len(blocks) != 7 || blocks[3].Kind != deck.ThinkingBlock || blocks[4].Tool.Output != "[x] Look\n" || state.ContextUsed != 10 || state.AgentCostUSD != 0.25 {
		t.Errorf("it is %+v, with %+v", state, blocks[2:])
	}
	d.awaitStored(chat.ID, lab.Story(blocks)...)

	chat.Say("exact")
	chat.AwaitReply("Chose yes.")
	for option, answer := range map[string]deck.Answer{"no": {Decision: deck.Deny}, "ever": {Decision: deck.Allow, Grant: "ever"}} {
		chat.Say("vague") // No rule allows by a title.
		lab.Call(d.Lab, ops.AnswerRequest, ops.RequestAnswer{RequestRef: ops.RequestRef{ID: d.AwaitRequest().ID}, Answer: answer})
		chat.AwaitReply("Chose " + option + ".")
	}
	chat.Say("refuse")
	if failed := d.AwaitState(chat.ID, deck.Errored); !strings.Contains(failed.Reason, "refused") {
		t.Errorf("it is %+v", failed)
	}
	if _, err := lab.Try(d.Lab, ops.SetChat, ops.ChatChange{SessionRef: ref(chat.ID), ChatChoices: ops.ChatChoices{Model: new("big")}}); !strings.Contains(fmt.Sprint(err), "no choice of model") {
		t.Errorf("a model gives %v", err)
	}

	unused := d.start(ops.ChatChoices{}) // The agent gives it the same id.
	d.Must(d.daemon.Stop())
	d.Deckd()
	d.WantRefused("cannot go back to a conversation", "chat", "--resume", chat.ID, "-p", "Hello")
	if reply := d.Deckctl("chat", "--resume", unused.ID, "-p", "Hi"); strings.TrimSpace(reply) != "Hello." {
		t.Errorf("the reply is %q", reply)
	}
	if kept := lab.Call(d.Lab, ops.ReadThread, ops.ThreadPage{SessionRef: ref(chat.ID)}); !slices.Contains(lab.Story(kept.Blocks), "reply Meanwhile.") {
		t.Errorf("the thread is %+v", kept)
	}
}

func TestAnACPAgentThatFailsEndsOnlyItsOwnTurn(t *testing.T) {
	d := mockDesk(t)
	for agent, why := range map[string]string{
		"locked": "locked needs a login", "newer": "version 7", "absent": "no program no-such-agent", "mute": "unknown flag",
	} {
		if said := d.Run("deckctl", "chat", "--agent", agent, "-p", "Hello"); said.Code != 1 || !strings.Contains(said.Stderr, why) || strings.Contains(said.Stderr, "hush") {
			t.Errorf("%s gives %s", agent, said)
		}
	}
	if unknown := d.Run("deckctl", "chat", "--agent", "nobody", "-p", "Hello"); !strings.Contains(unknown.String(), "exit 2") || !strings.Contains(unknown.Stderr, "mock") {
		t.Errorf("an unknown agent gives %s", unknown)
	}
	for prompt, why := range map[string]string{"crash": "out of memory", "babble": `such as "blah"`} {
		chat := d.start(ops.ChatChoices{})
		chat.Say(prompt)
		chat.Await(why, func(c deck.Chat, _ []deck.Block) bool {
			return c.State == deck.Errored && c.PID == 0 && strings.Contains(c.Reason, why)
		})
	}
	hung := d.start(ops.ChatChoices{})
	hung.Say("hang")
	running, _ := hung.Await("a turn", working)
	if reply := d.Deckctl("chat", "--agent", "mock", "-p", "Hi"); strings.TrimSpace(reply) != "Hello." {
		t.Errorf("the reply is %q", reply)
	}
	d.Deckctl("stop", hung.ID)
	hung.Await("its end", func(c deck.Chat, _ []deck.Block) bool { return c.State == deck.Idle && c.PID == 0 })
	if offered := lab.Call(d.Lab, ops.ChatOptions, ops.None{}).Agents; process.Exists(running.PID) || !slices.Equal(offered, []string{"locked", "mock", "mute", "newer"}) {
		t.Errorf("the hung agent runs on, or deckd offers %q", offered)
	}
}
