package chat

import (
	"strings"

	"deckd/actors/deck"
	"deckd/bench/lab"
	"deckd/bench/model"
)

// leavesUnanswered is a step for each agent's own test, which has a process already.
// A command inside the chat may only read, and a release decides nothing but ends the turn.
func (d *desk) leavesUnanswered(chat *lab.ChatView) *model.Script {
	d.T.Helper()
	before, _ := chat.Await("its rest", func(c deck.Chat, _ []deck.Block) bool { return c.State == deck.Idle })
	script := d.prompt(chat, model.Shell(d.Command("deckctl").Path+" stop "+before.ID), model.Shell("touch unanswered"), model.Say("Decided."))
	d.Deckctl("approve", d.AwaitRequest().ID)
	if results := d.AwaitResults(script, 1); !strings.Contains(results[0].Text, deck.InsideAgent) {
		d.T.Errorf("a command inside the chat got %+v", results)
	}
	request := d.AwaitRequest()
	d.prompt(chat, model.Say("Next."))
	d.Deckctl("release", request.ID)
	after, blocks := chat.AwaitReply("Next.")
	if story := strings.Join(lab.Story(blocks), "\n"); request.Blocking || after.PID == 0 || script.Asked() != 2 || d.Exists("unanswered") || strings.Contains(story, "open ") {
		d.T.Errorf("after %+v the model was asked %d times, and the chat is %+v with %s", request, script.Asked(), after, story)
	}
	return script
}
