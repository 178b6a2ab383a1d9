package conformance

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/bench/lab"
	"deckd/bench/model"
)

// letter has what a shell, a terminal or JSON would be tempted to change.
const letter = "First line with \"quotes\", $HOME and `ticks`.\n\n\tAn indented line: 甲虫 <b>&amp;</b> \\n\n2\nLast line. "

func (d *desk) wantQueued(text string) deck.Message {
	d.T.Helper()
	message := lab.JSON[deck.Message](d.Lab, "send", d.id, "--json", text)
	if message.Status != deck.MessageQueued || message.Reason == "" {
		d.T.Errorf("the message is %+v, want it queued with a reason", message)
	}
	return message
}

func (d *desk) awaitDelivered(count int) {
	d.T.Helper()
	d.await("every message delivered", func(s deck.SessionDetail) bool {
		return s.Queued == 0 && count == len(slices.DeleteFunc(s.Messages, func(m deck.Message) bool {
			return m.Status != deck.MessageDelivered || m.Route.Name == ""
		}))
	})
}

// wantOnceInOrder checks all that the model has heard by the time it follows a script.
func wantOnceInOrder(t *testing.T, script *model.Script, texts ...string) {
	t.Helper()
	heard, last := script.Heard(), -1
	for _, text := range texts {
		at := strings.Index(heard, text)
		if count := strings.Count(heard, text); count != 1 || at < last {
			t.Errorf("the model heard %q %d times, at %d after the one before at %d", text, count, at, last)
		}
		last = at
	}
}

func TestSend(t *testing.T) {
	eachAgent(t, func(t *testing.T, d *desk) {
		d.finishTurn("Ready.")
		const draft = "half a sentence"
		d.Type(draft)
		if d.byKeyboard { // A message waits for as long as the draft is there.
			held := d.wantQueued("Not over a draft.")
			d.await("held by the draft", func(s deck.SessionDetail) bool { return strings.Contains(s.Messages[0].Reason, "draft") })
			d.Deckctl("cancel", d.id, held.ID)
			d.PressUntil("C-u", func() bool { return !strings.Contains(d.Draft(), draft) })
		}
		thinking := make(model.Gate)
		whenIdle := d.Script(model.Together{thinking, model.Shell("touch made.txt")})
		if said := d.Deckctl("send", d.id, "--wait", whenIdle.Cue); !strings.HasPrefix(said, "delivered") {
			t.Errorf("send to an idle session says %q", said)
		}
		d.AwaitAsked(whenIdle, 1)
		d.AwaitState(d.id, deck.Working)

		whileWorking := letter + d.Script(model.Say("Second.")).Cue
		d.wantQueued(whileWorking)
		cancelled := d.wantQueued("Never mind this one.")
		d.Deckctl("cancel", d.id, cancelled.ID)
		close(thinking)
		request := d.awaitCommand("touch made.txt")
		last := d.Script(model.Say("Third."))
		whileWaiting := strings.Repeat("A long line of a long message.\n", 256) + last.Cue
		d.wantQueued(whileWaiting)
		d.await("two queued", func(s deck.SessionDetail) bool { return s.Queued == 2 && s.State == deck.Waiting })
		d.WantNoFile("made.txt")

		d.Deckctl("approve", request.ID)
		d.AwaitDone(d.id, "Third.")
		d.awaitDelivered(3)
		wantOnceInOrder(t, last, whenIdle.Cue, whileWorking, whileWaiting)
		if strings.Contains(last.Heard(), "Never mind") || !d.byKeyboard && !strings.Contains(d.Draft(), draft) {
			t.Errorf("the cancelled message arrived, or the draft is lost: %q", d.Draft())
		}
		var replies []string
		for _, event := range d.Events(d.id, deck.KindReply) {
			replies = append(replies, event.Text)
		}
		if want := []string{"Ready.", model.Finished, "Second.", "Third."}; !slices.Equal(replies, want) {
			t.Errorf("the replies are %q, want a turn for each message: %q", replies, want)
		}
	})
}

func TestABurstArrivesOnceAndInOrder(t *testing.T) {
	eachAgent(t, func(t *testing.T, d *desk) {
		const count = 8
		d.finishTurn("Ready.")
		var texts []string
		var last *model.Script
		for i := range count {
			last = d.Script(model.Say(fmt.Sprint("Reply ", i+1)))
			texts = append(texts, letter+last.Cue)
			d.Deckctl("send", d.id, texts[i])
		}
		d.AwaitDone(d.id, fmt.Sprint("Reply ", count))
		d.awaitDelivered(count)
		wantOnceInOrder(t, last, texts...)
		if replies := d.Events(d.id, deck.KindReply); len(replies) != 1+count {
			t.Errorf("%d messages got %d turns", count, len(replies)-1)
		}
	})
}

func TestSteer(t *testing.T) {
	eachAgent(t, func(t *testing.T, d *desk) {
		const steer = "Use tabs, not spaces."
		script := d.startTool("long", model.Shell("touch next"))
		d.Deckctl("send", d.id, "--steer", steer)
		d.Write("long.release", "")

		// The turn cannot end before this request is answered.
		request := d.awaitCommand("touch next")
		d.AwaitHeard(script, steer)
		d.awaitDelivered(1)
		d.Deckctl("approve", request.ID)
		d.AwaitDone(d.id, model.Finished)
		wantOnceInOrder(t, script, script.Cue, steer)
	})
}

func TestASteerBehindARequestGoesIntoThatTurnAheadOfTheQueue(t *testing.T) {
	eachAgent(t, func(_ *testing.T, d *desk) {
		const steer = "Use tabs, not spaces."
		script := d.prompt(d.Blocker("long"), model.Shell("touch next"))
		request := d.AwaitRequest()
		later := d.Script(model.Say("Later."))
		d.Deckctl("send", d.id, later.Cue)
		d.Deckctl("send", d.id, "--steer", steer)
		d.Deckctl("approve", request.ID)
		d.AwaitFile("long.started")
		d.AwaitSession(d.id, "with its steer handed over, or waiting for the tool", func(s deck.SessionDetail) bool {
			// Only Codex keeps it under way until the tool ends; elsewhere that is an attempt, which may be put off.
			m := s.Messages[1]
			return m.Status == deck.MessageDelivered || m.Status == deck.MessageSending && d.agent == "codex" || strings.Contains(m.Reason, "next tool")
		})
		d.Write("long.release", "")

		request = d.awaitCommand("touch next")
		d.AwaitHeard(script, steer)
		d.Deckctl("approve", request.ID)
		d.AwaitDone(d.id, "Later.")
		d.awaitDelivered(2)
	})
}
