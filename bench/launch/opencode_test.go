package launch_test

import (
	"testing"

	"deckd/actors/deck"
	"deckd/bench/lab"
	"deckd/bench/model"
)

func TestOpencodeNeedsNoSetup(t *testing.T) {
	l := newLab(t)
	opencode := l.Opencode()
	l.Deckd()
	lifeCycle(l, opencode.Agent, opencode.New())
	l.WantNoFile(opencode.Config + "/plugins")
}

func TestOpencodeBesideSetupTakesItsFirstPromptOnce(t *testing.T) {
	l := newLab(t)
	opencode := l.Opencode()
	l.Deckctl("setup", "--yes", "--no-service")
	l.Write("own.js", `import { writeFileSync } from "node:fs"; export const Own = () => { writeFileSync("own.loaded", ""); return {} }`)
	l.Setenv("OPENCODE_CONFIG_CONTENT", `{"plugin": ["file://`+l.Path("own.js")+`"], /* mine */}`)
	l.Deckd()
	l.WantRefused("deckctl run", "new", "--agent", "opencode", "--", "--pure")
	first := opencode.Script(model.Say("First."))
	m := opencode.New("--", "--agent", "plan", "--prompt", first.Cue)
	one := l.AwaitDone(m.Session.ID, "First.")
	l.AwaitSession(one.ID, "its options", func(s deck.SessionDetail) bool { return s.Mode == "plan" && s.Title == model.Title })
	l.AwaitFile("own.loaded")

	m.Enter("/new")
	l.Eventually(func() error { return lab.Unless(!m.Shows("First."), "the old session shows") })
	second := m.Prompt(model.Say("Second."))
	two := awaitNext(l, one)
	l.AwaitDone(two.ID, "Second.")
	wantConversation(l, crashAndRestore(l, opencode.Agent), two.ID, second)
	if a, b := l.Events(one.ID, deck.KindPrompt), l.Events(two.ID, deck.KindPrompt); len(a) != 1 || len(b) != 2 {
		t.Errorf("the prompts are %+v and %+v", a, b)
	}
	l.Deckctl("kill", two.ID)
	awaitBoard(l, awaitNext(l, opencode.Begin("--", "-c").Session).ID)
	awaitBoard(l, two.ID)
}
