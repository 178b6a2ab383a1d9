package chat

import (
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"deckd/actors/deck"
	"deckd/api/deckctl/tui"
)

func TestEachKeyOfTheCard(t *testing.T) {
	for _, keys := range [][]string{{"y"}, {"a"}, {"n"}, {"esc"}, {"r", "no", "enter"}, {"e", " -n", "enter"}} {
		d := newDesk(t.TempDir())
		d.ask("make")
		d.wait(tui.ReactionTime)
		d.keys(keys[:len(keys)-1]...)
		d.want(t, !d.Card.Answered)
		d.keys(keys[len(keys)-1])
		d.want(t, d.Card.Answered && d.input.Text() == "")
	}
}

func TestTheCardTakesNoKeyThatWasMeantForTheInput(t *testing.T) {
	for name, story := range map[string]func(*desk){
		"a draft, after a long pause":  func(d *desk) { d.keys("wait "); d.ask("make"); d.wait(time.Hour) },
		"a card that has just come":    func(d *desk) { d.ask("make"); d.wait(tui.ReactionTime - 1) },
		"an input that was just wiped": func(d *desk) { d.keys("x"); d.ask("make"); d.wait(time.Hour); d.keys("backspace"); d.wait(time.Second) },
		"a card in another's place":    func(d *desk) { d.ask("ls", "make"); d.wait(time.Hour); d.ask("make"); d.wait(time.Second) },
		"a Tab for the card before":    func(d *desk) { d.keys("x"); d.ask("ls"); d.keys("tab"); d.ask("make"); d.wait(time.Hour) },
		"a paste":                      func(d *desk) { d.ask("make"); d.wait(time.Hour); d.update(tea.PasteMsg{Content: "y"}) },
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t.TempDir())
			story(d)
			d.keys("any")
			d.want(t, !d.Card.Answered && d.Prompt == nil && strings.HasSuffix(d.input.Text(), "any"))
			d.wait(time.Minute)
			d.keys("tab", "y")
			d.want(t, d.Card.Answered && strings.HasSuffix(d.input.Text(), "any"))
		})
	}
}

func TestDangerAndWhatWasNotReadTakeASecondKey(t *testing.T) {
	for command, mark := range map[string]string{"rm -rf /": "DANGER Bash", strings.Repeat("true\n", 40): "of 40"} {
		d := newDesk(t.TempDir())
		d.ask(command)
		d.wait(time.Second)
		d.keys("y", "y")
		d.want(t, !d.Card.Answered && d.shows(mark))
		d.wait(time.Second)
		d.keys("y")
		d.want(t, d.Card.Answered)
	}
}

func TestACardThatIsAnsweredElsewhereGoesAndKeepsWhatWasTyped(t *testing.T) {
	d := newDesk(t.TempDir())
	d.ask("make")
	d.wait(time.Second)
	d.keys("r", "too ")
	d.ask()
	d.keys("slow", "enter")
	d.want(t, !d.shows("│ make") && d.shows("❯ too slow") && len(d.outbox) == 0)
}

func TestAHeldEscDeniesAndStopsNothing(t *testing.T) {
	d := newDesk(t.TempDir())
	d.ask("make")
	d.wait(time.Second)
	d.keys("esc")
	d.ask()
	d.send("queued")
	for range 100 {
		d.wait(40 * time.Millisecond)
		d.keys("esc")
	}
	d.want(t, !d.stopSent)
	d.wait(time.Second)
	d.keys("esc")
	d.want(t, d.stopSent)
}

func TestQuestionsArePutOneByOne(t *testing.T) {
	d := newDesk(t.TempDir())
	r := deck.Request{ID: "r", Session: "s", Kind: deck.QuestionRequest}
	r.Questions = []deck.Question{{Text: "Colour?", Options: []deck.Option{{Label: "Red"}}}, {Text: "Name?"}}
	d.state(func(c *deck.Chat) { c.OpenRequests = []deck.Request{r} })
	d.wait(time.Second)
	d.keys("enter", "enter")
	d.want(t, d.shows("choose an answer first"))
	d.keys("1", "enter", "Ada")
	d.want(t, d.shows("(2/2) Name?") && !d.Card.Answered)
	d.keys("enter")
	d.want(t, d.Card.Answered)
}
