package chat

import (
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/browser"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func TestThePageAllowsAllSteersAndSwitchesAgent(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "claude")
	codex, _ := adapters["codex"].install(d.Lab)
	d.Deckd()
	chat := d.start(ops.ChatChoices{})
	p := page{d, browser.Open(d.Lab)}
	p.tab.Do(chromedp.Navigate(lab.Call(d.Lab, ops.CreateLogin, ops.NewLogin{}).URL))
	p.await("main", "Inbox")
	p.until("location.hash = %q", "#/chat/"+chat.ID)
	fill := func(field, text string) {
		p.until("(document.querySelector(%q)?.focus(), document.activeElement.matches(%[1]q))", field)
		p.tab.Do(chromedp.KeyEvent(text))
	}

	p.press(".pickers", "", "Mode")
	fill("dialog input[type=checkbox]", " ")
	p.await(".pickers", "Allow all")
	p.until(`!document.querySelector("dialog[open]")`)
	gate := make(model.Gate)
	first := p.prompt(model.Together{gate, model.Shell("touch free.txt")}, model.Say("Not steered."))
	d.AwaitAsked(first, 1)
	steer := d.agent.Script(model.Say("Steered."))
	fill(".chat-composer textarea", steer.Cue)
	p.press(".chat-composer", "", "Steer")
	chat.Await("a message that steers", func(c deck.Chat, _ []deck.Block) bool {
		return len(c.Messages) == 2 && c.Messages[1].Steer && c.Messages[1].Status != deck.MessageQueued
	})
	close(gate)
	chat.AwaitReply("Steered.")
	p.awaitDraft("")
	if audit := d.Deckctl("audit"); !d.Exists("free.txt") || !strings.Contains(audit, "(yolo)") {
		t.Errorf("the audit log is %s", audit)
	}

	next := codex.Script(model.Say("Taken over."))
	p.press(".chat-head", "", "⋯")
	p.press(".chat-head", "", "Switch agent")
	p.await("dialog select", "codex")
	fill("dialog textarea", next.Cue)
	p.press("dialog", "", "Switch")
	taken, _ := d.FollowChat(p.awaitOtherChat(chat.ID)).AwaitReply("Taken over.")
	p.await(".thread", "Taken over.")
	if taken.Agent != "codex" || taken.Settings.Yolo || !strings.Contains(next.Heard(), "Steered.") {
		t.Errorf("%+v heard %q", taken, next.Heard())
	}
}
