package chat

import (
	"net/http"
	"strings"
	"syscall"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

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
			return c.Origin == deck.InChat && c.State == deck.Errored && c.Queued == 1 && !c.Settings.Yolo
		})
		lab.Call(d.Lab, ops.SendNow, ops.MessageRef{SessionRef: ref(chat.ID), Message: message.ID})
		d.AwaitHeard(queued, first.Cue)
		chat.Await("how to log in", func(c deck.Chat, blocks []deck.Block) bool {
			return c.State == deck.Errored && len(blocks) > 0 && blocks[len(blocks)-1].Kind == deck.ErrorBlock && strings.Contains(blocks[len(blocks)-1].Text, "login")
		})
	})
}
