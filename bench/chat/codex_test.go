package chat

import (
	"bytes"
	"image"
	"image/png"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/bench/model/responses"
)

func init() {
	adapters["codex"] = adapter{mode: "plan", install: func(l *lab.Lab) (*lab.Agent, func(string) *lab.Console) {
		codex := l.Codex()
		return codex.Agent, func(session string) *lab.Console { return codex.Open("resume", session) }
	}}
}

// codexChat is one chat that the parts of a test share.
type codexChat struct {
	*desk
	*lab.ChatView
	codex *lab.Codex
}

func TestWhatIsParticularToCodex(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	codex := l.Codex()
	c := codexChat{desk: &desk{Lab: l, name: "codex", agent: codex.Agent}, codex: codex}
	// Codex marks a folder as trusted when a client names it for a thread that may write.
	trusting := l.Read(codex.Config())
	settings, _, _ := strings.Cut(strings.Replace(trusting, `"read-only"`, `"workspace-write"`, 1), "[projects")
	l.Write(codex.Config(), settings)
	l.Write(filepath.Join(codex.Home, "skills", "tidy", "SKILL.md"), "---\nname: tidy\ndescription: Tidies up.\n---\nSweep the floor.\n")
	l.Write(filepath.Join(l.Dir, "code", "lighthouse", "README.md"), "# Lighthouse\n")
	l.Git("init", "-q", filepath.Join(l.Dir, "code", "lighthouse"))
	l.Setenv("DECKD_PROJECTS_ROOTS", filepath.Join(l.Dir, "code"))
	l.Setenv("DECKD_PROJECTS_INDEX", "true")
	l.Deckd()

	empty := c.start(ops.ChatChoices{})
	l.Deckctl("kill", empty.ID)
	c.prompt(empty, model.Say("Open again."))
	empty.AwaitReply("Open again.")
	l.Deckctl("kill", empty.ID)

	c.ChatView = c.start(ops.ChatChoices{})
	c.delegates()
	c.leavesUnanswered(c.ChatView)
	c.choosesFromTheMenu()
	c.asksSteersAndDenies()
	c.compactsAndMeetsItsLimit()
	if now := l.Read(codex.Config()); now != settings {
		t.Errorf("config.toml has become:\n%s", now)
	}
	l.Write(codex.Config(), trusting)
	c.makesWayForATerminal()

	l.Write(codex.Config(), strings.Replace(trusting, `model_provider = "lab"`, "", 1))
	if _, err := lab.Try(l, ops.StartChat, ops.NewChat{ChatPlace: ops.ChatPlace{Agent: "codex", Dir: l.Work}}); err == nil || !strings.Contains(err.Error(), "codex login") {
		t.Errorf("a Codex that is logged out gives %v", err)
	}
	if problems := lab.Call(l, ops.Status, ops.None{}).Problems; len(problems) > 0 {
		t.Errorf("deckd has the problems %+v", problems)
	}
}

func (c codexChat) choose(choices ops.ChatChoices) {
	c.T.Helper()
	lab.Call(c.Lab, ops.SetChat, ops.ChatChange{SessionRef: ref(c.ID), ChatChoices: choices})
}

func (c codexChat) choosesFromTheMenu() {
	menu := lab.Call(c.Lab, ops.ChatMenu, ref(c.ID))
	other := slices.IndexFunc(menu.Models, func(m deck.ChatModel) bool { return !m.Default && slices.Contains(m.Efforts, "xhigh") })
	if other < 0 || len(menu.Modes) != 5 || !slices.Contains(menu.Commands, deck.SlashCommand{Name: "tidy", Description: "Tidies up.", Skill: true}) {
		c.T.Fatalf("the menu is %+v", menu)
	}
	chosen, folder := menu.Models[other].Name, filepath.Join(c.Dir, "beside")
	c.Write(filepath.Join(folder, "notes.txt"), "")
	c.choose(ops.ChatChoices{Model: &chosen, Effort: new("xhigh"), Mode: new("ask"), Folders: &[]string{folder}})

	var picture bytes.Buffer
	c.Must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	c.Write("shot.png", picture.String())
	script := c.agent.Script(model.Write{Path: "made.txt", Text: "new"}, model.Timed(0, "Ti", "dy."))
	c.Say("/tidy "+script.Cue, c.Path("shot.png"))
	state, blocks := c.AwaitReply("Tidy.")
	for _, want := range []string{`"model":"` + chosen, `"effort":"xhigh"`, "data:image/png;base64,", folder, "Sweep the floor.", "lighthouse"} {
		if !strings.Contains(script.Body(), want) {
			c.T.Errorf("the model's request lacks %s", want)
		}
	}
	stored := c.awaitStored(c.ID, lab.Story(blocks)...)
	blocks, stored = blocks[len(blocks)-3:], stored[len(stored)-3:]
	if state.Model != chosen || state.Effort != "xhigh" || state.Mode != "ask" || len(blocks[0].Media) != 1 ||
		!slices.Equal(stored[0].Media, blocks[0].Media) || stored[1].Tool != blocks[1].Tool || !strings.Contains(blocks[1].Tool.Diff, "+new") {
		c.T.Errorf("the chat is %+v with %+v, and stored as %+v", state, blocks, stored)
	}

	c.choose(ops.ChatChoices{Model: new(""), Mode: new("plan")})
	script = c.prompt(c.ChatView, model.Say("<proposed_plan>\nDo less.\n</proposed_plan>"))
	c.AwaitReply("Do less.")
	if body := script.Body(); !strings.Contains(body, `"model":"gpt-6.2-sol"`) || strings.Contains(body, `"effort":"xhigh"`) {
		c.T.Errorf("the model and effort did not return to the user's own: %.300s", body)
	}
}

func (c codexChat) asksSteersAndDenies() {
	c.choose(ops.ChatChoices{Mode: new("full-access")})
	c.Deckctl("rules", "add", "deny", "touch denied*", "--everywhere")
	endless := model.Fed(make(chan string)) // An answer or a steer cuts it short.
	script := c.prompt(c.ChatView,
		responses.Sandboxed("touch denied.txt"), responses.Sandboxed("touch free.txt"), model.Ask{{Text: "Which colour?", Options: []string{"Red", "Blue"}}}, endless, endless)
	c.Deckctl("answer", c.AwaitRequest().ID, "Blue")
	c.AwaitHeard(script, "Blue")
	steered := c.agent.Script(model.Say("Steered."))
	lab.Call(c.Lab, ops.SendChat, ops.ChatMessage{SessionRef: ref(c.ID), Text: steered.Cue, Steer: true})
	_, blocks := c.AwaitReply("Steered.")
	if refused := c.Events(c.ID, deck.KindRefused); len(refused) != 1 || c.Exists("denied.txt") || !c.Exists("free.txt") {
		c.T.Errorf("deckd refused %+v, and the model was told %+v", refused, script.Results())
	}
	c.awaitStored(c.ID, lab.Story(blocks)...)

	c.choose(ops.ChatChoices{Mode: new("")})
	c.Await("the user's own mode", func(chat deck.Chat, _ []deck.Block) bool { return chat.Mode == "ask" })
}

func (c codexChat) delegates() {
	helper := c.agent.Script(model.Shell("touch helped.txt"), model.Say("Only for my parent."))
	c.prompt(c.ChatView, model.Delegate{Name: "helper", Script: helper}, model.Say("Delegated."))
	request := c.AwaitRequest()
	c.Deckctl("approve", request.ID)
	_, blocks := c.AwaitReply("Delegated.")
	if story := strings.Join(lab.Story(blocks), "\n"); request.Subagent == "" || !c.Exists("helped.txt") || strings.Contains(story, "helped.txt") {
		c.T.Errorf("the request is %+v, and the thread tells %s", request, story)
	}
}

func (c codexChat) compactsAndMeetsItsLimit() {
	c.Say("/compact")
	c.Await("a compaction", func(chat deck.Chat, blocks []deck.Block) bool {
		return chat.State == deck.Idle && chat.Queued == 0 && strings.Contains(blocks[len(blocks)-1].Text, "compacted")
	})
	c.agent.SetHeader("x-codex-primary-reset-at", strconv.FormatInt(time.Now().Add(time.Hour).Unix(), 10))
	script := c.prompt(c.ChatView, model.Fail(http.StatusTooManyRequests))
	_, blocks := c.Await("the limit", func(chat deck.Chat, _ []deck.Block) bool { return chat.State == deck.Errored })
	if last := blocks[len(blocks)-1]; last.Kind != deck.ErrorBlock || !strings.Contains(last.Text, "Try again at") || !strings.Contains(last.Text, "switch agent") {
		c.T.Errorf("the turn ends with %+v", last)
	}
	c.AwaitHeard(script, "lighthouse")
}

// makesWayForATerminal resumes the resting chat by Codex's own command: outside its shared server, and then on it.
func (c codexChat) makesWayForATerminal() {
	for _, shared := range []bool{false, true} {
		reply := "Shared: " + strconv.FormatBool(shared)
		c.prompt(c.ChatView, model.Say(reply))
		c.AwaitReply(reply)
		if shared {
			c.codex.Serve()
		}
		console := c.codex.Launch("resume", c.ID)
		c.Await("its process to end", func(chat deck.Chat, _ []deck.Block) bool { return chat.PID == 0 || chat.Origin == deck.Observed })
		c.Eventually(func() error {
			if console.Shows("r to retry") { // On a busy machine the terminal can be faster than deckd.
				c.T.Log("the terminal had to retry")
				console.Press("r")
			}
			live := lab.JSON[[]deck.Session](c.Lab, "ls", "--json")
			return lab.Unless(len(live) == 1 && live[0].Origin == deck.Observed, "the board is %+v", live)
		})
		if console.Kill(); !shared {
			c.AwaitState(c.ID, deck.Ended)
		}
	}
}
