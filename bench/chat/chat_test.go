package chat

import (
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func TestAConversationThroughApproveQueueStopForkAndResume(t *testing.T) {
	eachAgent(t, func(t *testing.T, d *desk) {
		d.daemon = d.Deckd()
		d.Deckctl("setup", "--yes", "--no-service") // So deckd hears the agent twice.
		chat := d.start(ops.ChatChoices{})

		first := d.prompt(chat, model.Shell("touch made.txt"), model.Together{model.Context(42_000), model.Say("It is **there**.")})
		request := d.AwaitRequest()
		second := d.prompt(chat, model.Say("Second."))
		d.Deckctl("approve", request.ID)
		state, blocks := chat.AwaitReply("Second.")
		story := []string{"user " + first.Cue, "tool succeeded touch made.txt", "reply It is **there**.", "user " + second.Cue, "reply Second."}
		d.wantStory("the stream", blocks, story...)
		if stored := d.awaitStored(chat.ID, story...); stored[0].ID != blocks[0].ID || chat.Tokens() == 0 {
			t.Errorf("the first block is %s in the store and %s in the stream, which had %d tokens", stored[0].ID, blocks[0].ID, chat.Tokens())
		}
		chat.Await("its facts", func(c deck.Chat, _ []deck.Block) bool {
			return c.ContextUsed > 0 && c.ContextWindow > 0 && c.Model != "" && c.CostUSD+float64(len(c.Unpriced)) > 0
		})
		d.AwaitStatus(request.ID, deck.Delivered)
		if live := lab.JSON[[]deck.Session](d.Lab, "ls", "--json"); len(live) != 1 || live[0].Origin != deck.InChat || len(d.Events(chat.ID, deck.KindPrompt)) != 2 || len(d.Events(chat.ID, deck.KindRequest)) != 1 {
			t.Errorf("the board is %+v, after %+v", live, lab.JSON[[]deck.Event](d.Lab, "log", chat.ID, "--json"))
		}

		d.AwaitAsked(d.prompt(chat, make(model.Gate)), 1)
		later, urgent := d.agent.Script(model.Say("Never.")), d.agent.Script(model.Shell("touch never.txt"))
		dropped := chat.Say(later.Cue)
		lab.Call(d.Lab, ops.SendNow, ops.MessageRef{SessionRef: ref(chat.ID), Message: chat.Say(urgent.Cue).ID})
		d.AwaitRequest()
		d.Deckctl("stop", chat.ID)
		chat.Await("a stop that empties the queue", func(c deck.Chat, blocks []deck.Block) bool {
			cancelled := slices.ContainsFunc(c.Messages, func(m deck.Message) bool { return m.ID == dropped.ID && m.Reason == deck.TurnStopped })
			return c.State == deck.Idle && c.Requests == 0 && cancelled && c.PID == state.PID && !slices.ContainsFunc(blocks, func(b deck.Block) bool { return b.Open })
		})

		lab.Call(d.Lab, ops.SetChat, ops.ChatChange{SessionRef: ref(chat.ID), ChatChoices: ops.ChatChoices{Mode: &d.mode}})
		fork := lab.Call(d.Lab, ops.ForkChat, ops.ChatFork{SessionRef: ref(chat.ID), Block: blocks[0].ID})
		branch := d.FollowChat(fork.ID)
		branch.AwaitReply("It is **there**.")
		third := d.prompt(branch, model.Say("Forked."))
		forked, blocks := branch.AwaitReply("Forked.")
		d.wantStory("the fork", blocks, append(story[:3:3], "user "+third.Cue, "reply Forked.")...)
		if heard := third.Heard(); !strings.Contains(heard, first.Cue) || strings.Contains(heard, second.Cue) || forked.Settings.Mode != d.mode || later.Asked() > 0 || d.Exists("never.txt") {
			t.Errorf("the fork has %+v, and its model heard %q", forked.Settings, heard)
		}

		d.Deckctl("kill", fork.ID)
		console := d.resume(fork.ID)
		console.AwaitScreen("Forked.")
		console.Prompt(model.Say("In a terminal."))
		branch.AwaitReply("In a terminal.")
		sent := d.prompt(branch, model.Say("Sent there."))
		console.AwaitScreen("Sent there.")
		if state, _ := branch.AwaitReply("Sent there."); state.Origin != deck.Observed || sent.Asked() != 1 {
			t.Errorf("it is %+v", state)
		}
		if problems := lab.Call(d.Lab, ops.Status, ops.None{}).Problems; len(problems) > 0 {
			t.Errorf("deckd has the problems %+v", problems)
		}
	})
}

func TestAChatOutlivesItsProcessAndDeckdWithoutSetup(t *testing.T) {
	eachAgent(t, func(t *testing.T, d *desk) {
		d.daemon = d.Deckd()
		d.Deckctl("rules", "add", "deny", "touch denied*", "--everywhere")
		chat := d.start(ops.ChatChoices{Yolo: new(true)})
		first := d.prompt(chat, model.Shell("touch denied.txt"), model.Shell("touch free.txt"), model.Say("Free."))
		chat.AwaitReply("Free.")
		if audit := d.Deckctl("audit", "--json"); !d.Exists("free.txt") || d.Exists("denied.txt") || !strings.Contains(audit, "owner (yolo)") {
			t.Errorf("the model was told %+v, and the audit log is %s", first.Results(), audit)
		}

		d.AwaitAsked(d.prompt(chat, make(model.Gate)), 1)
		running, _ := chat.Await("a turn", working)
		d.Must(syscall.Kill(running.PID, syscall.SIGKILL))
		chat.Await("the crash", func(c deck.Chat, _ []deck.Block) bool { return c.State == deck.Errored && c.PID == 0 })

		d.AwaitAsked(d.prompt(chat, make(model.Gate)), 1)
		queued := d.agent.Script(model.Fail(http.StatusUnauthorized))
		message := chat.Say(queued.Cue)
		d.Must(d.daemon.Stop())
		d.daemon = d.Deckd()
		chat = d.FollowChat(chat.ID)
		chat.Await("its queue", func(c deck.Chat, _ []deck.Block) bool {
			return c.Origin == deck.InChat && c.State == deck.Errored && c.Queued == 1
		})
		lab.Call(d.Lab, ops.SendNow, ops.MessageRef{SessionRef: ref(chat.ID), Message: message.ID})
		d.AwaitHeard(queued, first.Cue)
		chat.Await("how to log in", func(c deck.Chat, blocks []deck.Block) bool {
			return c.State == deck.Errored && len(blocks) > 0 && blocks[len(blocks)-1].Kind == deck.ErrorBlock && strings.Contains(blocks[len(blocks)-1].Text, "login")
		})
	})
}
