package chat

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/browser"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/config/need"
	"deckd/drivers/process"
)

func (d *desk) configure(text string) {
	d.Write(filepath.Join(d.Getenv("DECKD_HOME"), "config.toml"), text)
}

func TestOpencodeChatsOverACP(t *testing.T) {
	need.All(t)
	t.Parallel()
	d := &desk{Lab: lab.New(t), name: "oc", adapter: adapter{mode: "plan"}}
	d.agent = d.Opencode().Agent
	d.configure("[acp.oc]\ncommand = [\"opencode\", \"acp\"]\n")
	d.outlives(d.chatsOverACP())
}

func geminiDesk(t *testing.T) *desk {
	t.Parallel()
	d := &desk{Lab: lab.New(t), name: "gemini", adapter: adapter{mode: "autoEdit"}}
	gemini := d.Gemini()
	d.agent, d.resume = gemini.Agent, func(session string) *lab.Console { return gemini.Open("--resume", session) }
	return d
}

func TestGeminiChatsWithNoConfig(t *testing.T) {
	d := geminiDesk(t)
	d.outlives(d.chatsOverACP())
}

func TestYoloInAGeminiChatKeepsToDeniesAndLeavesAPlanToAPerson(t *testing.T) {
	need.All(t)
	d := geminiDesk(t)
	site := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the denied site was fetched") }))
	defer site.Close()
	settings := filepath.Join(d.Dir, ".gemini", "settings.json")
	shop := filepath.Join(lab.Root(), "bench", "chat", "testdata", "mcp-shop.sh")
	d.Write(settings, strings.Replace(d.Read(settings), "{", fmt.Sprintf(`{"mcpServers": {"my-shop": {"command": "sh", "args": [%q, %q]}},`, shop, d.Work), 1))
	d.Deckd()
	d.Deckctl("rules", "add", "deny", "mcp:my-shop/order", "--everywhere")
	d.Deckctl("rules", "add", "deny", "fetch:127.0.0.1", "--everywhere")
	chat := d.start(ops.ChatChoices{Yolo: new(true)})
	type input = map[string]any
	calls := d.prompt(chat, model.Tool{Name: "mcp_my-shop_browse", Input: input{}}, model.Tool{Name: "mcp_my-shop_order", Input: input{}},
		model.Tool{Name: "web_fetch", Input: input{"prompt": "Read " + site.URL}}, model.Say("Done."))
	chat.AwaitReply("Done.")
	if results := calls.Results(); !d.Exists("browse") || d.Exists("order") || !strings.Contains(results[2].Text, "canceled by the user") {
		t.Errorf("the model heard %+v", results)
	}

	lab.Call(d.Lab, ops.SetChat, ops.ChatChange{SessionRef: ref(chat.ID), ChatChoices: ops.ChatChoices{Mode: new("plan")}})
	plan := filepath.Join(d.Dir, ".gemini", "tmp", filepath.Base(d.Work), chat.ID, "plans", "plan.md")
	d.Write(plan, "1. Look\n")
	d.prompt(chat, model.Tool{Name: "exit_plan_mode", Input: input{"plan_filename": "plan.md"}})
	if request := d.AwaitRequest(); request.Kind != deck.PlanRequest || !strings.Contains(request.Plan, plan) {
		t.Errorf("the request is %+v", request)
	}
}

func TestGeminiSaysThatItNeedsALogin(t *testing.T) {
	need.All(t)
	d := geminiDesk(t)
	d.Setenv("GEMINI_API_KEY", "")
	d.Deckd()
	d.WantRefused("gemini needs a login", "chat", "--agent", "gemini", "-p", "Hello")
}

func TestAGeminiChatStartsInThePageAndGoesToATerminalAndBack(t *testing.T) {
	need.All(t)
	d := geminiDesk(t)
	d.Deckd()
	d.Deckctl("setup", "--yes", "--no-service")
	p := page{d, browser.Open(d.Lab)}
	p.tab.Do(chromedp.Navigate(lab.Call(d.Lab, ops.CreateLogin, ops.NewLogin{}).URL))
	p.await("main", "Inbox")
	d.Write(filepath.Join(d.Dir, ".gemini", "trustedFolders.json"), fmt.Sprintf(`{%q: "TRUST_FOLDER"}`, d.Dir))
	p.until(`location.hash = "#/chat"`)
	p.await(".chat-start", "gemini")
	first := p.prompt(model.Write{Path: d.Path("new.txt"), Text: "fresh\n"}, model.Shell("touch made.txt"), model.Say("Made."))
	p.allow(d.AwaitRequest())
	p.await(".request", "touch made.txt")
	request := d.AwaitRequest()
	p.allow(request)
	p.await(".thread", "Made.")
	p.until(`!document.querySelector(".in-turn") && getComputedStyle(document.querySelector(".fork")).display === "none"`)

	chat := d.FollowChat(request.Session)
	running, _ := chat.AwaitReply("Made.")
	d.Work = running.Cwd
	console := d.resume(chat.ID)
	typed := d.agent.Script(model.Say("In a terminal."))
	console.Type(typed.Cue)
	console.PressUntil("Enter", func() bool { return typed.Asked() > 0 })
	if taken := d.AwaitDone(chat.ID, "In a terminal."); taken.Origin != deck.Observed || process.Exists(running.PID) {
		t.Errorf("it is %+v", taken)
	}
	lab.QuitGemini(console)
	lab.Await(d.Lab, "an empty board", ops.ListSessions, ops.SessionFilter{}, func(live []deck.Session) bool { return len(live) == 0 })
	back := d.prompt(chat, model.Say("Back."))
	_, blocks := chat.AwaitReply("Back.")
	d.wantStory("the chat", blocks, "user "+first.Cue, "tool succeeded", "tool succeeded touch made.txt", "reply Made.",
		"user "+typed.Cue, "reply In a terminal.", "user "+back.Cue, "reply Back.")
}

func TestAPastGeminiSessionGoesOnAsAChat(t *testing.T) {
	need.All(t)
	t.Parallel()
	l := lab.New(t)
	gemini := l.Gemini()
	d := &desk{Lab: l, agent: gemini.Agent}
	first := gemini.Script(model.Say("Earlier."))
	d.Wait(gemini.Headless(first))
	d.Deckd()
	past := lab.Await(l, "the session", ops.ListChats, ops.ChatFilter{Wait: true}, func(list deck.ChatList) bool { return len(list.Chats) == 1 })
	chat := d.FollowChat(past.Chats[0].ID)
	next := d.prompt(chat, model.Say("Later."))
	_, blocks := chat.AwaitReply("Later.")
	d.wantStory("the chat", blocks, "user "+first.Cue, "reply Earlier.", "user "+next.Cue, "reply Later.")
}

func (d *desk) chatsOverACP() (*lab.ChatView, *model.Script) {
	d.daemon = d.Deckd()
	d.Deckctl("setup", "--yes", "--no-service") // So deckd hears the agent twice.
	d.Deckctl("rules", "add", "deny", "touch denied*", "--everywhere")
	d.Deckctl("rules", "add", "allow", "touch free*", "--everywhere")
	if offered := lab.Call(d.Lab, ops.ChatOptions, ops.None{}).Agents; !slices.Contains(offered, d.name) {
		d.T.Errorf("deckd offers %q", offered)
	}
	chat := d.start(ops.ChatChoices{})
	first := d.prompt(chat, model.Shell("touch made.txt"), model.Shell("touch free.txt"), model.Together{model.Context(42_000), model.Say("It is there.")})
	request := d.AwaitRequest()
	second := d.prompt(chat, model.Write{Path: d.Path("new.txt"), Text: "fresh\n"}, model.Say("Second."))
	d.Deckctl("approve", request.ID)
	d.WantRefused("settled", "approve", request.ID)
	d.AwaitAsked(second, 1)
	edit := d.AwaitRequest()
	d.Deckctl("approve", edit.ID)
	_, blocks := chat.AwaitReply("Second.")
	story := []string{"user " + first.Cue, "tool succeeded touch made.txt", "tool succeeded touch free.txt", "reply It is there.", "user " + second.Cue, "tool succeeded", "reply Second."}
	d.wantStory("the stream", blocks, story...)
	d.awaitStored(chat.ID, story...)
	if edit = d.AwaitStatus(edit.ID, deck.Delivered); request.Summary != "touch made.txt" || !strings.Contains(edit.Diff, "+fresh") || chat.Tokens() == 0 {
		d.T.Errorf("it asked %+v and %+v, and streamed %d tokens", request, edit, chat.Tokens())
	}
	state, _ := chat.Await("its facts", func(c deck.Chat, _ []deck.Block) bool {
		return c.ContextUsed > 0 && c.ContextWindow > 0 && c.Model != "" && c.CostUSD+float64(len(c.Unpriced)) > 0
	})
	if slices.Contains(state.Can, deck.CanSteer) || !state.NoFork || len(d.Events(chat.ID, deck.KindPrompt)) != 2 || len(d.Events(chat.ID, deck.KindRequest)) != 3 {
		d.T.Errorf("it is %+v, after %+v", state, lab.JSON[[]deck.Event](d.Lab, "log", chat.ID, "--json"))
	}
	d.Eventually(func() error {
		bill, _ := d.agent.Billed()
		total := lab.JSON[deck.UsageReport](d.Lab, "usage", "--json").Total
		return lab.Unless(total.Tokens == bill.Tokens, "deckd counts %+v of %+v", total, bill)
	})

	var picture bytes.Buffer
	d.Must(png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))))
	d.Write("dot.png", picture.String())
	denied := d.agent.Script(model.Shell("touch denied.txt"), model.Say("Denied."))
	chat.Say(denied.Cue, d.Path("dot.png"))
	d.AwaitAsked(denied, 1)
	d.AwaitState(chat.ID, deck.Idle)
	d.prompt(chat, model.Shell("touch never.txt"))
	d.AwaitRequest()
	d.Deckctl("stop", chat.ID)
	chat.Await("a stop", func(c deck.Chat, blocks []deck.Block) bool {
		return c.State == deck.Idle && c.Requests == 0 && c.PID == state.PID && blocks[len(blocks)-1].Text == deck.StoppedNotice
	})
	if d.Exists("never.txt") || d.Exists("denied.txt") || !d.Exists("made.txt") || !d.Exists("free.txt") {
		d.T.Errorf("the wrong commands ran: %+v, %+v", first.Results(), denied.Results())
	}
	lab.Call(d.Lab, ops.SetChat, ops.ChatChange{SessionRef: ref(chat.ID), ChatChoices: ops.ChatChoices{Mode: &d.mode}})
	chat.Await("its mode", func(c deck.Chat, _ []deck.Block) bool { return c.Mode == d.mode })
	if menu := lab.Call(d.Lab, ops.NewChatMenu, ops.ChatPlace{Agent: d.name, Dir: d.Work}); len(menu.Models) == 0 || len(menu.Modes) < 2 {
		d.T.Errorf("its menu is %+v", menu)
	}
	return chat, first
}

func (d *desk) outlives(chat *lab.ChatView, first *model.Script) {
	d.AwaitAsked(d.prompt(chat, make(model.Gate)), 1)
	running, _ := chat.Await("a turn", working)
	d.Must(syscall.Kill(running.PID, syscall.SIGKILL))
	_, before := chat.Await("the crash", func(c deck.Chat, _ []deck.Block) bool { return c.State == deck.Errored && c.PID == 0 })
	d.Must(d.daemon.Stop())
	d.daemon = d.Deckd()
	chat = d.FollowChat(chat.ID)
	again := d.prompt(chat, model.Say("Again."))
	d.AwaitHeard(again, first.Cue)
	state, blocks := chat.AwaitReply("Again.")
	d.wantStory("the resumed chat", blocks, append(lab.Story(before[:len(before)-1]), "user "+again.Cue, "reply Again.")...)
	d.prompt(chat, model.Fail(http.StatusUnauthorized))
	if failed := d.AwaitState(chat.ID, deck.Errored); !strings.Contains(failed.Reason, "scripted failure") {
		d.T.Errorf("the reason is %q", failed.Reason)
	}
	live, listed := lab.JSON[[]deck.Session](d.Lab, "ls", "--all", "--json"), lab.Call(d.Lab, ops.ListChats, ops.ChatFilter{Wait: true}).Chats
	if len(live) != 1 || len(listed) != 1 || live[0].Agent != d.name || live[0].Origin != deck.InChat || state.Mode != d.mode {
		d.T.Errorf("the board is %+v, and the list of chats %+v", live, listed)
	}
	if problems := lab.Call(d.Lab, ops.Status, ops.None{}).Problems; len(problems) > 0 {
		d.T.Errorf("deckd has the problems %+v", problems)
	}
}
