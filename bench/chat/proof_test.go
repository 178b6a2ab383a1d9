package chat

import (
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/drivers/process"
)

func TestTwoPagesAndATerminalShareAChatThroughApproveQueueStopForkAndResume(t *testing.T) {
	eachAgent(t, func(t *testing.T, d *desk) {
		d.daemon = d.Deckd()
		d.Deckctl("setup", "--yes", "--no-service") // So deckd hears the agent twice.
		chat := d.start(ops.ChatChoices{})
		all := d.openSurfaces(chat.ID)

		first := all.laptop.prompt(model.Shell("touch made.txt"), model.Together{model.Context(42_000), model.Say("It is **there**.")})
		request := d.AwaitRequest()
		second := all.phone.prompt(model.Say("Second."))
		all.awaitQueued(second.Cue)
		all.laptop.await(".request", "touch made.txt")
		all.phone.allow(request)
		all.awaitThread(first.Cue, "touch made.txt", "It is there.", second.Cue, "Second.")
		state, blocks := chat.AwaitReply("Second.")
		story := []string{"user " + first.Cue, "tool succeeded touch made.txt", "reply It is **there**.", "user " + second.Cue, "reply Second."}
		d.wantStory("the stream", blocks, story...)
		if stored := d.awaitStored(chat.ID, story...); stored[0].ID != blocks[0].ID || chat.Tokens() == 0 {
			t.Errorf("the first block is %s in the store and %s in the stream, which had %d tokens", stored[0].ID, blocks[0].ID, chat.Tokens())
		}
		chat.Await("its facts", func(c deck.Chat, _ []deck.Block) bool {
			return c.ContextUsed > 0 && c.ContextWindow > 0 && c.Model != "" && c.CostUSD+float64(len(c.Unpriced)) > 0
		})
		all.phone.await(".chat-head", "% of context used")
		d.AwaitStatus(request.ID, deck.Delivered)
		if live := lab.JSON[[]deck.Session](d.Lab, "ls", "--json"); len(live) != 1 || live[0].Origin != deck.InChat || len(d.Events(chat.ID, deck.KindPrompt)) != 2 || len(d.Events(chat.ID, deck.KindRequest)) != 1 {
			t.Errorf("the board is %+v, after %+v", live, lab.JSON[[]deck.Event](d.Lab, "log", chat.ID, "--json"))
		}

		held := all.terminal.prompt(model.Shell("touch typed.txt"), make(model.Gate))
		all.phone.await(".request", "touch typed.txt")
		all.terminal.allow()
		d.AwaitAsked(held, 2)
		later, typed := all.laptop.prompt(model.Say("Never.")), all.terminal.prompt(model.Say("Nor this."))
		urgent := all.phone.prompt(model.Shell("touch never.txt"))
		all.awaitQueued(later.Cue, typed.Cue, urgent.Cue)
		all.laptop.press(".queue li", urgent.Cue, "Send now")
		all.phone.await(".thread, .request", urgent.Cue, "Wants to run a command", "touch never.txt")
		all.phone.press(".chat-composer", "", "Stop")
		all.laptop.awaitDraft(later.Cue)
		all.terminal.awaitDraft(typed.Cue)
		chat.Await("a stop that empties the queue", func(c deck.Chat, blocks []deck.Block) bool {
			return c.State == deck.Idle && c.Requests == 0 && c.Queued == 0 && c.PID == state.PID && !slices.ContainsFunc(blocks, func(b deck.Block) bool { return b.Open })
		})

		all.laptop.press(".pickers", "", "Mode")
		all.laptop.press("dialog", "", d.mode)
		all.phone.await(".pickers", d.mode)
		all.phone.awaitDraft("")
		all.laptop.press(".block", first.Cue, "Fork")
		branch := d.FollowChat(all.laptop.awaitOtherChat(chat.ID))
		all.follow(branch.ID)
		all.awaitThread(first.Cue, "It is there.")
		third := all.terminal.prompt(model.Say("Forked."))
		all.awaitThread("It is there.", third.Cue, "Forked.")
		forked, blocks := branch.AwaitReply("Forked.")
		d.wantStory("the fork", blocks, append(story[:3:3], "user "+third.Cue, "reply Forked.")...)
		if heard := third.Heard(); !strings.Contains(heard, first.Cue) || strings.Contains(heard, second.Cue) || forked.Settings.Mode != d.mode {
			t.Errorf("the fork has %+v, and its model heard %q", forked.Settings, heard)
		}
		if later.Asked()+typed.Asked() > 0 || d.Exists("never.txt") || !d.Exists("typed.txt") {
			t.Errorf("what was stopped has run, or what was allowed has not: %+v", held.Results())
		}

		if !d.yields {
			d.Deckctl("kill", branch.ID)
		}
		console := d.resume(branch.ID)
		console.AwaitScreen("Forked.")
		console.Prompt(model.Say("In a terminal."))
		branch.AwaitReply("In a terminal.")
		all.phone.await(".chat-dock", "This conversation runs in a terminal")
		sent := all.phone.prompt(model.Say("Sent there."))
		console.AwaitScreen("Sent there.")
		all.awaitThread("Forked.", "In a terminal.", sent.Cue, "Sent there.")
		if state, _ := branch.AwaitReply("Sent there."); state.Origin != deck.Observed || sent.Asked() != 1 || process.Exists(forked.PID) {
			t.Errorf("it is %+v", state)
		}
		if problems := lab.Call(d.Lab, ops.Status, ops.None{}).Problems; len(problems) > 0 {
			t.Errorf("deckd has the problems %+v", problems)
		}
	})
}
