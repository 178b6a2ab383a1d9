package chat

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/chromedp/chromedp"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/browser"
	"deckd/bench/lab"
	"deckd/bench/model"
)

// surfaces are three devices that show one conversation.
type surfaces struct {
	laptop, phone page
	terminal      terminal
}

func (d *desk) openSurfaces(id string) *surfaces {
	tab := browser.Open(d.Lab)
	all := &surfaces{laptop: page{d, tab}, phone: page{d, tab.Another()}}
	all.phone.tab.Do(chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile, chromedp.EmulateTouch))
	for _, p := range []page{all.laptop, all.phone} {
		p.tab.Do(chromedp.Navigate(lab.Call(d.Lab, ops.CreateLogin, ops.NewLogin{}).URL))
		p.await("main", "Inbox")
	}
	all.follow(id)
	return all
}

func (s *surfaces) follow(id string) {
	d := s.laptop.desk
	s.terminal = terminal{d, d.Terminal(d.Command("deckctl").Path, "chat", "--resume", id, "--calm")}
	for _, p := range []page{s.laptop, s.phone} {
		browser.Evaluate[string](p.tab, fmt.Sprintf("location.hash = %q", "#/chat/"+id))
		p.await(fmt.Sprintf("[data-chat=%q]", id))
	}
	s.terminal.AwaitScreen("/help")
}

// awaitThread waits until each surface shows the texts in their order.
func (s *surfaces) awaitThread(texts ...string) {
	s.laptop.T.Helper()
	s.laptop.await(".thread", texts...)
	s.phone.await(".thread", texts...)
	s.terminal.Eventually(func() error { return holds(s.terminal.Scrollback(), texts) })
}

func (s *surfaces) awaitQueued(texts ...string) {
	s.laptop.T.Helper()
	for _, text := range texts {
		s.laptop.await(".queue", text)
		s.phone.await(".queue", text)
		s.terminal.AwaitScreen("queued: " + text)
	}
}

func holds(shown string, texts []string) error {
	pattern := "(?s)"
	for _, text := range texts {
		pattern += regexp.QuoteMeta(text) + ".*"
	}
	return lab.Unless(regexp.MustCompile(pattern).MatchString(shown), "waiting for %q in:\n%s", texts, shown)
}

type page struct {
	*desk
	tab *browser.Tab
}

// until waits for an expression to be true.
func (p page) until(format string, args ...any) {
	p.T.Helper()
	expression := fmt.Sprintf(format, args...)
	p.Eventually(func() error {
		shown := browser.Evaluate[string](p.tab, "("+expression+`) ? "" : "the page says:\n" + document.body.innerText`)
		return lab.Unless(shown == "", "waiting for %s, but %s", expression, shown)
	})
}

func (p page) await(selector string, texts ...string) {
	p.T.Helper()
	p.until("document.querySelector(%q)", selector)
	p.Eventually(func() error {
		return holds(browser.Evaluate[string](p.tab, fmt.Sprintf("[...document.querySelectorAll(%q)].map((one) => one.textContent).join()", selector)), texts)
	})
}

// focusButton finds a button that takes presses, by its title or the start of its name, in the part that holds a text.
const focusButton = `[...document.querySelectorAll(%q)].filter((part) => part.textContent.includes(%q))
	.flatMap((part) => [...part.querySelectorAll("button:not([aria-disabled=true])")])
	.some((button) => (button.title === %[3]q || (button.textContent + " ").startsWith(%[3]q + " ")) && (button.focus(), button === document.activeElement))`

// press uses the keyboard, since a click could miss a button that a token has just moved.
func (p page) press(selector, holding, name string) {
	p.T.Helper()
	p.until(focusButton, selector, holding, name)
	p.tab.Do(chromedp.KeyEvent("\r"))
}

// allow presses again if the card has refused the press for having just moved.
func (p page) allow(request deck.Request) {
	p.T.Helper()
	p.Eventually(func() error {
		if browser.Evaluate[bool](p.tab, fmt.Sprintf(focusButton, ".request", request.Command, "Allow")) {
			p.tab.Do(chromedp.KeyEvent("\r"))
		}
		return lab.Unless(lab.Call(p.Lab, ops.GetRequest, ops.RequestRef{ID: request.ID}).Status != deck.Open, "the request %s is not allowed", request.ID)
	})
}

func (p page) prompt(steps ...model.Action) *model.Script {
	p.T.Helper()
	script := p.agent.Script(steps...)
	p.until(`(document.querySelector(".chat-composer textarea")?.focus(), document.activeElement.matches("textarea"))`)
	p.tab.Do(chromedp.KeyEvent(script.Cue))
	p.awaitDraft(script.Cue)
	p.tab.Do(chromedp.KeyEvent("\r", chromedp.KeyModifiers(chromedp.ModifierCtrl)))
	p.awaitDraft("")
	return script
}

func (p page) awaitDraft(text string) {
	p.T.Helper()
	p.until(`document.querySelector(".chat-composer textarea")?.value === %q`, text)
}

func (p page) awaitOtherChat(than string) string {
	p.T.Helper()
	p.until("!location.hash.endsWith(%q)", than)
	return strings.TrimPrefix(browser.Evaluate[string](p.tab, "location.hash"), "#/chat/")
}

// terminal runs deckctl chat.
type terminal struct {
	*desk
	*lab.Terminal
}

func (t terminal) prompt(steps ...model.Action) *model.Script {
	t.T.Helper()
	script := t.agent.Script(steps...)
	t.Paste(script.Cue)
	t.awaitDraft(script.Cue)
	t.Press("Enter")
	t.awaitGone("❯ " + script.Cue)
	return script
}

func (t terminal) allow() {
	t.T.Helper()
	t.AwaitScreen("y allow  a always")
	t.Press("y")
	t.awaitGone("a always")
}

func (t terminal) awaitGone(text string) {
	t.T.Helper()
	t.Eventually(func() error { return lab.Unless(!t.Shows(text), "the screen still shows %q", text) })
}

func (t terminal) awaitDraft(text string) {
	t.T.Helper()
	t.AwaitScreen("❯ " + text)
}
