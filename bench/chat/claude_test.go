package chat

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/drivers/process"
)

func init() {
	adapters["claude"] = adapter{mode: "acceptEdits", install: func(l *lab.Lab) (*lab.Agent, func(string) *lab.Console) {
		claude := l.Claude(lab.CurrentClaude)
		return claude.Agent, func(session string) *lab.Console { return claude.Open("--resume", session) }
	}}
}

// claudeChat is one chat that the steps of a test share.
type claudeChat struct {
	*desk
	view  *lab.ChatView
	other string // an extra folder
}

func TestWhatIsParticularToClaude(t *testing.T) {
	t.Parallel()
	c := claudeChat{desk: newDesk(t, "claude")}
	c.other = filepath.Join(c.Dir, "code", "other")
	c.Write(filepath.Join(c.other, "far.txt"), "From afar.")
	c.Write(filepath.Join(c.other, ".claude", "settings.json"), `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch ran"}]}]}}`)
	c.Write(".claude/settings.json", "{}")
	c.Write(".claude/skills/tidy/SKILL.md", "---\ndescription: Tidy up\n---\nExpanded: $ARGUMENTS\n")
	c.Write(c.Paths.ConfigFile(), fmt.Sprintf("[projects]\nroots = [%q]\nindex = true\n", filepath.Dir(c.other)))
	// Only a subscription has limits, and a token in place of a key passes for one.
	loggedOut := slices.DeleteFunc(c.Env, func(v string) bool { return strings.HasPrefix(v, "ANTHROPIC_API_KEY=") })
	c.Env = append(slices.Clone(loggedOut), "CLAUDE_CODE_OAUTH_TOKEN="+lab.DummyKey)
	c.daemon = c.Deckd()
	c.Deckctl("setup", "--yes", "--no-service")

	menu := fmt.Sprint(lab.Call(c.Lab, ops.NewChatMenu, ops.ChatPlace{Agent: c.name, Dir: c.Work}))
	for want, has := range map[string]bool{"{sonnet Sonnet [low medium high xhigh max] false}": true, "{tidy Tidy up (project)  true}": true, "{compact ": true, "{plan ": true, "{clear ": false} {
		if strings.Contains(menu, want) != has {
			t.Errorf("as to %q, the menu is %s", want, menu)
		}
	}
	c.view = c.start(ops.ChatChoices{})
	for _, step := range []func(){c.choose, c.ask, c.delegate, c.command, c.runOut, c.yield} {
		step()
	}

	stranger := lab.Call(c.Lab, ops.StartChat, ops.NewChat{ChatPlace: ops.ChatPlace{Agent: c.name, Dir: c.other, Environment: ops.Environment{Env: loggedOut}}})
	c.view = c.FollowChat(stranger.ID)
	c.view.Say("Hello.")
	if blocks := c.awaitLast(deck.Errored, "claude auth login"); !strings.Contains(blocks[0].Text, "not trusted") || c.Exists(filepath.Join(c.other, "ran")) {
		t.Errorf("a folder that nobody has trusted gives %+v", blocks)
	}
	if live := lab.Call(c.Lab, ops.ListSessions, ops.SessionFilter{}); len(live) != 2 {
		t.Errorf("the board is %+v", live)
	}
}

func (c *claudeChat) set(choices ops.ChatChoices) error {
	_, err := lab.Try(c.Lab, ops.SetChat, ops.ChatChange{SessionRef: ref(c.view.ID), ChatChoices: choices})
	return err
}

func (c *claudeChat) answer(answer deck.Answer) deck.Request {
	request := c.AwaitRequest()
	lab.Call(c.Lab, ops.AnswerRequest, ops.RequestAnswer{RequestRef: ops.RequestRef{ID: request.ID}, Answer: answer})
	return c.AwaitStatus(request.ID, deck.Delivered)
}

func (c *claudeChat) awaitLast(state deck.State, text string) []deck.Block {
	c.T.Helper()
	_, blocks := c.view.Await(text, func(chat deck.Chat, blocks []deck.Block) bool {
		return chat.State == state && chat.Queued == 0 && len(blocks) > 0 && strings.Contains(blocks[len(blocks)-1].Text, text)
	})
	return blocks
}

// choose takes a new process for the folder, before the chat has had a prompt.
func (c *claudeChat) choose() {
	var picture bytes.Buffer
	c.Must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	c.Write("dot.png", picture.String())
	c.Must(c.set(ops.ChatChoices{Folders: &[]string{c.other}}))
	c.Must(c.set(ops.ChatChoices{Model: new("opus"), Effort: new("low"), Mode: new("plan")}))
	if err := c.set(ops.ChatChoices{Model: new("haiku"), Mode: new("bypassPermissions")}); deck.CodeOf(err) != deck.Conflict {
		c.T.Errorf("a bypass that the chat did not start with gives %v", err)
	}
	seen := c.agent.Script(model.Read(filepath.Join(c.other, "far.txt")), model.Read(c.Path("dot.png")), model.Say("Seen."))
	c.view.Say(seen.Cue, c.Path("dot.png"))
	chat, blocks := c.view.AwaitReply("Seen.")
	for _, want := range []string{`"model":"claude-opus`, `"effort":"low"`, "Plan mode", `"type":"image"`, "From afar."} {
		if !strings.Contains(seen.Body(), want) {
			c.T.Errorf("the model was not sent %q", want)
		}
	}
	if _, system, _ := strings.Cut(seen.Body(), `"system":[`); !strings.Contains(system, lab.Call(c.Lab, ops.ProjectIndex, ops.None{}).Text[:30]) {
		c.T.Error("the system prompt lacks the index of projects")
	}
	if blocks = blocks[len(blocks)-4:]; len(blocks[0].Media) != 1 || len(blocks[2].Media) != 1 || chat.Mode != "plan" || chat.Effort != "low" {
		c.T.Errorf("it is %+v, with %+v", chat, blocks)
	}
}

func (c *claudeChat) ask() {
	gate := make(model.Gate)
	asking := c.prompt(c.view, model.Ask{{Text: "Which?", Options: []string{"Red", "Blue"}}}, model.DraftPlan("Paint it."), model.ProposePlan{},
		model.Shell("touch refused"), model.Shell("touch asked"), model.Together{gate, model.Shell("true")})
	c.answer(deck.Answer{Decision: deck.Allow, Answers: [][]string{{"Blue"}}})
	plan := c.answer(deck.Answer{Decision: deck.Allow})
	c.answer(deck.Answer{Decision: deck.Deny, Reason: "Not that."})
	c.answer(deck.Answer{Decision: deck.Allow, Command: "touch edited"})
	c.AwaitAsked(asking, 6)
	steer := c.agent.Script(model.Say("Steered."))
	lab.Call(c.Lab, ops.SendChat, ops.ChatMessage{SessionRef: ref(c.view.ID), Text: steer.Cue, Steer: true})
	c.awaitLast(deck.Working, steer.Cue)
	close(gate)
	chat, blocks := c.view.AwaitReply("Steered.")
	if heard := steer.Heard(); !strings.Contains(heard, `="Blue"`) || !strings.Contains(heard, "Not that.") || plan.Plan != "Paint it." || chat.Mode != "default" || !c.Exists("edited") {
		c.T.Errorf("it is %+v after the plan %+v, and the model heard %q", chat, plan, heard)
	}
	story := lab.Story(blocks)
	last := story[len(story)-5:]
	if last[0] != "tool not_run touch refused" || last[1] != "tool succeeded touch edited" {
		c.T.Errorf("it ends with %q", last)
	}
	last[2], last[3] = last[3], last[2] // The store has a steer where the agent read it.
	last[1] = "tool succeeded touch asked"
	stored := c.awaitStored(c.view.ID, story...)
	if outputs := fmt.Sprint(stored); strings.Count(outputs, "was changed before it ran") != 1 || stored[len(stored)-1].ID != blocks[len(blocks)-1].ID {
		c.T.Errorf("the store has %s", outputs)
	}

	c.Must(c.set(ops.ChatChoices{Folders: &[]string{}})) // The next process does not go back to planning.
	c.Must(c.set(ops.ChatChoices{Model: new("")}))
	unanswered := c.leavesUnanswered(c.view)
	if now := c.AwaitState(c.view.ID, deck.Idle); now.PID == chat.PID || now.Mode != "default" || lab.Call(c.Lab, ops.GetChat, ref(now.ID)).Settings.Mode != "default" || !strings.Contains(unanswered.Body(), `"model":"claude-sonnet`) {
		c.T.Errorf("it is %+v, and asked %.40s", now, unanswered.Body())
	}
}

func (c *claudeChat) delegate() {
	c.prompt(c.view, model.Delegate{Name: "Helper", Script: c.agent.Script(model.Shell("touch helped"), model.Say("Helped."))}, model.Say("Waiting."), model.Say("Woken."))
	c.awaitLast(deck.Waiting, "Waiting.")
	request := c.answer(deck.Answer{Decision: deck.Allow})
	if _, blocks := c.view.AwaitReply("Woken."); request.Subagent == "" || strings.Contains(fmt.Sprint(blocks), "touch helped") {
		c.T.Errorf("%+v came with %q", request, lab.Story(blocks))
	}

	c.prompt(c.view, model.Delegate{Name: "Endless", Script: c.agent.Script(model.Shell("touch never"))}, model.Say("Left."))
	c.awaitLast(deck.Waiting, "Left.")
	c.Deckctl("stop", c.view.ID)
	c.view.Await("a stop that ends the subagent", func(chat deck.Chat, _ []deck.Block) bool {
		return chat.State == deck.Idle && chat.Requests == 0 && len(chat.Subagents) == 0 && chat.PID != 0
	})
}

func (c *claudeChat) command() {
	c.view.Say("/tidy the desk") // With a cue, a compaction would repeat that.
	c.view.AwaitReply(model.Finished)
	c.AwaitHeard(c.prompt(c.view, model.Say("Tidied.")), "Expanded: the desk")
	c.view.Say("/context")
	c.awaitLast(deck.Idle, "Context Usage")
	cleared := c.view.Say("/clear")
	c.view.Say("/compact")
	c.awaitLast(deck.Idle, "compacted")
	c.AwaitSession(c.view.ID, "a /clear that is refused", func(s deck.SessionDetail) bool {
		return slices.ContainsFunc(s.Messages, func(m deck.Message) bool { return m.ID == cleared.ID && m.Status == deck.MessageFailed })
	})
}

func (c *claudeChat) runOut() {
	reset := fmt.Sprint(time.Now().Add(2 * time.Hour).Unix())
	report := func(headers map[string]string) {
		for name, value := range headers {
			c.agent.SetHeader("anthropic-ratelimit-unified-"+name, value)
		}
	}
	report(map[string]string{"status": "allowed", "5h-utilization": "0.235", "5h-reset": reset})
	c.prompt(c.view, model.Say("Counted."))
	c.view.AwaitReply("Counted.")
	lab.Await(c.Lab, "the plan's window", ops.ListLimits, ops.None{}, func(got []deck.Limit) bool { return len(got) == 1 && got[0].UsedPercent == 23.5 })
	report(map[string]string{"status": "rejected", "representative-claim": "five_hour", "reset": reset})
	c.prompt(c.view, model.Fail(http.StatusTooManyRequests))
	c.awaitLast(deck.Errored, "· resets ")
	report(map[string]string{"status": "allowed"})

	spent := lab.Call(c.Lab, ops.Usage, ops.UsageQuery{}).Total
	fork := lab.Call(c.Lab, ops.ForkChat, ops.ChatFork{SessionRef: ref(c.view.ID)})
	c.Deckctl("kill", fork.ID)
	if now := lab.Call(c.Lab, ops.Usage, ops.UsageQuery{Session: c.view.ID}).Total; spent.Responses == 0 || now.Tokens != spent.Tokens ||
		lab.Call(c.Lab, ops.Usage, ops.UsageQuery{}).Total.Tokens != spent.Tokens {
		c.T.Errorf("a fork took the usage from %+v to %+v", spent, now)
	}

	c.Deckctl("budget", "set", fmt.Sprintf("%.2f", *spent.CostUSD+0.02), "--session", c.view.ID)
	c.prompt(c.view, model.Together{model.Context(300_000), model.Shell("true")}, model.Together{model.Context(300_000), model.Shell("true")}, make(model.Gate))
	c.view.Await("a stop by the budget", func(chat deck.Chat, _ []deck.Block) bool {
		return chat.State == deck.Idle && chat.Budget == deck.BudgetExceeded && chat.PID != 0
	})
	c.Deckctl("budget", "set", "100", "--session", c.view.ID)
}

func (c *claudeChat) yield() {
	c.prompt(c.view, model.Say("Resting."))
	resting, _ := c.view.AwaitReply("Resting.")
	console := c.resume(c.view.ID)
	console.AwaitScreen("Resting.")
	console.Prompt(model.Say("Taken over."))
	if taken, _ := c.view.AwaitReply("Taken over."); taken.Origin != deck.Observed || process.Exists(resting.PID) {
		c.T.Errorf("it is %+v, and the chat's process was %d", taken, resting.PID)
	}
}
