package chat

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/drivers/process"
)

func init() {
	adapters["opencode"] = adapter{mode: "plan", yields: true, install: func(l *lab.Lab) (*lab.Agent, func(string) *lab.Console) {
		opencode := l.Opencode()
		return opencode.Agent, func(session string) *lab.Console { return opencode.Open("--session", session) }
	}}
}

const opencodeProject = `{
  "command": {"greet": {"template": "Expanded: $ARGUMENTS", "description": "Say hello"}},
  "provider": {"lab": {"models": {"seeing": {
    "name": "Scripted eyes", "limit": {"context": 100000, "output": 8000}, "modalities": {"input": ["text", "image"], "output": ["text"]},
    "variants": {"high": {"reasoningEffort": "high"}, "low": {"reasoningEffort": "low"}}
  }}}}
}`

func TestWhatIsParticularToOpencode(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "opencode")
	var picture bytes.Buffer
	d.Must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	other := filepath.Join(d.Dir, "other")
	d.Write("dot.png", picture.String())
	d.Write(filepath.Join(other, "far.txt"), "From afar.")
	d.Write("opencode.json", opencodeProject)
	d.Write(".opencode/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidy up\n---\nTidy.\n")
	d.daemon = d.Deckd()
	d.Deckctl("setup", "--yes", "--no-service")

	menu := lab.Call(d.Lab, ops.NewChatMenu, ops.ChatPlace{Agent: d.name, Dir: d.Work})
	if shown := fmt.Sprint(menu); fmt.Sprint(menu.Models) != "[{lab/scripted Scripted (lab) [] true} {lab/seeing Scripted eyes (lab) [low high] false}]" || len(menu.Modes) != 2 ||
		!strings.Contains(shown, "{greet Say hello $ARGUMENTS false}") || !strings.Contains(shown, "{tidy Tidy up  true}") {
		t.Errorf("the menu is %s", shown)
	}
	spare := process.Descendants(d.daemon.PID)
	chat := d.start(ops.ChatChoices{Folders: &[]string{other}})
	began, _ := chat.Await("its process", func(c deck.Chat, _ []deck.Block) bool { return c.PID != 0 })
	if !slices.Contains(spare, began.PID) {
		t.Errorf("the chat runs in %d, and not in the menu's process among %v", began.PID, spare)
	}
	set := func(choices ops.ChatChoices) error {
		_, err := lab.Try(d.Lab, ops.SetChat, ops.ChatChange{SessionRef: ref(chat.ID), ChatChoices: choices})
		return err
	}
	if err := set(ops.ChatChoices{Model: new("nope")}); deck.CodeOf(err) != deck.Invalid {
		t.Errorf("an unknown model gives %v", err)
	}
	d.Must(set(ops.ChatChoices{Model: new("seeing"), Effort: new("high"), Mode: &d.mode}))

	seen := d.agent.Script(model.Read(filepath.Join(other, "far.txt")), model.Read(d.Path("dot.png")), model.Say("Seen."))
	chat.Say("/usr is no command. "+seen.Cue, d.Path("dot.png"))
	_, blocks := chat.AwaitReply("Seen.")
	for _, want := range []string{`"model":"seeing"`, `"reasoning_effort":"high"`, "Plan mode", "data:image/png;base64,", "From afar.", `these folders:\n` + other} {
		if !strings.Contains(seen.Body(), want) {
			t.Errorf("the model was not sent %q", want)
		}
	}
	if len(blocks) != 4 || len(blocks[0].Media) != 1 || len(blocks[2].Media) != 1 {
		t.Errorf("the blocks are %+v", blocks)
	}

	d.Must(set(ops.ChatChoices{Mode: new(""), Yolo: new(true)}))
	gate := make(model.Gate)
	greeting := d.agent.Script(model.Ask{{Text: "Which?", Options: []string{"Red", "Blue"}}}, model.Shell("env"), model.Together{gate, model.Write{Path: d.Path("new.txt"), Text: "fresh\n"}})
	chat.Say("/greet " + greeting.Cue)
	d.Deckctl("answer", d.AwaitRequest().ID, "Blue")
	d.AwaitAsked(greeting, 3)
	steer := d.agent.Script(model.Say("Steered."))
	lab.Call(d.Lab, ops.SendChat, ops.ChatMessage{SessionRef: ref(chat.ID), Text: steer.Cue, Steer: true})
	chat.Await("the steer", func(_ deck.Chat, blocks []deck.Block) bool { return blocks[len(blocks)-1].Text == steer.Cue })
	close(gate)
	_, blocks = chat.AwaitReply("Steered.")
	if heard := steer.Heard(); !strings.Contains(heard, "Expanded: "+greeting.Cue) || !strings.Contains(heard, `="Blue"`) || !strings.Contains(heard, "OPENCODE_SERVER_USERNAME=") || strings.Contains(heard, "PASSWORD") {
		t.Errorf("the model heard %q", heard)
	}
	if blocks[4].Text != "/greet "+greeting.Cue || !strings.Contains(blocks[8].Tool.Diff, "+fresh") {
		t.Errorf("the blocks are %+v", blocks[4:])
	}
	port := regexp.MustCompile(`--port=(\d+)`).FindStringSubmatch(strings.Join(process.Command(began.PID), " "))[1]
	response, err := http.Get("http://127.0.0.1:" + port + "/permission")
	d.Must(err)
	if response.Body.Close(); response.StatusCode != http.StatusUnauthorized {
		t.Errorf("without the password, the chat's server says %s", response.Status)
	}

	awaitLast := func(state deck.State, text string) {
		t.Helper()
		chat.Await(text, func(c deck.Chat, blocks []deck.Block) bool {
			return c.State == state && c.Queued == 0 && strings.Contains(blocks[len(blocks)-1].Text, text)
		})
	}
	d.Must(set(ops.ChatChoices{Model: new(""), Yolo: new(false)}))
	d.leavesUnanswered(chat)
	d.prompt(chat, model.Fail(http.StatusTooManyRequests))
	awaitLast(deck.Errored, "switch agent")
	chat.Say("/compact")
	awaitLast(deck.Idle, "compacted")
	d.prompt(chat, model.Fail(http.StatusUnauthorized))
	awaitLast(deck.Errored, "opencode auth login")
	_, blocks = chat.Await("its state", func(deck.Chat, []deck.Block) bool { return true })
	stored := lab.Call(d.Lab, ops.ReadThread, ops.ThreadPage{SessionRef: ref(chat.ID)}).Blocks
	if strings.Contains(fmt.Sprint(blocks), lab.DummyKey) {
		t.Errorf("after a refused login it shows %+v", blocks)
	}
	byID := func(a, b deck.Block) int { return strings.Compare(a.ID, b.ID) } // The store has a steer after the response that it came in.
	if live, stored := fmt.Sprint(slices.SortedFunc(slices.Values(blocks), byID)), fmt.Sprint(slices.SortedFunc(slices.Values(stored), byID)); live != stored {
		t.Errorf("the stream tells %s\nand the store %s", live, stored)
	}
}
