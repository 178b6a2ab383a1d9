package typing

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
	"deckd/config/need"
)

var messages = flag.Int("messages", 4, "how many long messages to send")

// longText is 8 KB in lines of many lengths, with all that means something to an input box.
func longText(n int) string {
	odd := []string{"/clear", "!touch typed", "? @notes.txt", `ends in \`, "", "  indented é漢字 👩‍💻", "a.png", "x[I", `"$HOME" ; #{pane_id}`, strings.Repeat("word ", 180) + "end"}
	text := fmt.Sprintf("Message %d.", n)
	for line := 0; len(text) < 8000-1000; line++ {
		text += fmt.Sprintf("\n%s\nLine %d of message %d says nothing.", odd[(line+n)%len(odd)], line, n)
	}
	return text + "\n" + strings.Repeat("z", 8000-len(text)-1)
}

func TestLongMessagesArriveOnceAndAsTyped(t *testing.T) {
	l := newLab(t)
	claude := l.Claude(lab.CurrentClaude)
	l.Write("a.png", "\x89PNG\r\n\x1a\n")
	l.Deckd()
	id := claude.Begin().Session.ID // The queue waits for its start.

	var want []string
	var last deck.Message
	for n := range *messages {
		want = append(want, longText(n))
		last = send(l, id, want[n])
	}
	for n := range want {
		l.AwaitEvents(id, deck.KindPrompt, n+1)
	}
	if last = awaitMessage(l, id, last, deck.MessageDelivered, ""); last.Route != deck.TypedRoute {
		t.Errorf("it went by %+v", last.Route)
	}
	script := claude.Script(model.Say("Read."))
	deliver(l, id, script.Cue+" \x1b[201~\r\x03\x1b\x7f see @a")
	heard := l.AwaitHeard(script, script.Cue+" ␛[201~\n␃␛␡ see @a")
	for n, text := range want {
		if count := strings.Count(heard, text); count != 1 {
			t.Errorf("the model heard message %d whole %d times", n, count)
		}
	}
	if strings.Contains(heard, "<pasted_content") || l.Exists("typed") {
		t.Error("a message was not taken as typed text")
	}

	events, err := l.Timeline(t.Context(), id)
	l.Must(err)
	prompted, delivered := 0, 0
	for _, event := range events {
		if event.Kind == deck.KindPrompt {
			prompted++
		} else if event.Message != nil && event.Message.Status == deck.MessageDelivered {
			if delivered++; delivered != prompted {
				t.Fatalf("%d messages are delivered after %d prompts", delivered, prompted)
			}
		}
	}
	if delivered != len(want)+1 {
		t.Errorf("%d messages are delivered, want %d", delivered, len(want)+1)
	}
}

func TestADraftAndCopyModeHoldAMessageInTheUsersOwnTmux(t *testing.T) {
	l := newLab(t)
	claude := l.Claude(lab.CurrentClaude)
	l.Deckd()
	l.Deckctl("setup", "--yes", "--no-service")
	console := claude.Open()
	id := lab.Await(l, "a session that is typed into", ops.ListSessions, ops.SessionFilter{}, func(all []deck.Session) bool {
		return len(all) == 1 && lab.AllBegun(all) && slices.Contains(all[0].Can, deck.CanMode)
	})[0].ID
	if caveat := l.AwaitState(id, deck.Idle).SendCaveat; caveat != "" {
		t.Errorf("a message would not count: %s", caveat)
	}

	console.Type("half a sentence")
	first := send(l, id, "the first")
	awaitMessage(l, id, first, deck.MessageQueued, "draft")
	console.Enter(" and its end")
	awaitMessage(l, id, first, deck.MessageDelivered, "")

	l.AwaitEvents(id, deck.KindReply, 2)
	console.CopyMode()
	second := send(l, id, `the second \`)
	awaitMessage(l, id, second, deck.MessageQueued, "copy mode")
	console.Press("q")
	awaitMessage(l, id, second, deck.MessageDelivered, "")
	if got, want := prompts(l, id), []string{"half a sentence and its end", "the first", `the second \`}; !slices.Equal(got, want) {
		t.Errorf("the prompts are %q, want %q", got, want)
	}
}

// On 2.1.328 a paste and Enter approve the dialog.
func TestNoKeyReachesAPermissionDialog(t *testing.T) {
	for _, version := range []lab.ClaudeVersion{lab.CurrentClaude, lab.ClaudeWithoutInterrupt} {
		t.Run(string(version), func(t *testing.T) {
			l := newLab(t)
			claude := l.Claude(version)
			claude.Trust(false)
			daemon := l.Deckd()
			console := claude.Begin()
			id := console.Session.ID

			trust := awaitDialog(l, "Trust this folder?")
			script := claude.Script(model.Shell("touch made"))
			first := send(l, id, script.Cue)
			awaitMessage(l, id, first, deck.MessageQueued, "waiting")
			l.AwaitState(id, deck.Waiting)
			l.WantRefused("no turn to stop", "stop", id)
			if inbox := l.Deckctl("inbox"); !strings.Contains(inbox, "Yes, I trust this folder (lasts") || !strings.Contains(inbox, l.Work) {
				t.Errorf("the inbox shows:\n%s", inbox)
			}
			phone := lab.Call(l, ops.CreateToken, ops.NewToken{Name: "phone", Scope: deck.ScopeAnswer})
			allow := ops.RequestAnswer{RequestRef: ops.RequestRef{ID: trust.ID}, Answer: deck.Answer{Decision: deck.Allow}}
			if _, err := client.Call(t.Context(), client.Remote(daemon.URL, phone.Token), ops.AnswerRequest, allow); deck.CodeOf(err) != deck.Forbidden {
				t.Errorf("trust given with scope answer: %v", err)
			}
			daemon.Kill()
			l.Deckd()
			l.Deckctl("approve", trust.ID)
			l.AwaitStatus(trust.ID, deck.Delivered)
			l.WantRefused("settled", "deny", trust.ID)
			awaitMessage(l, id, first, deck.MessageDelivered, "")

			held := l.AwaitRequest()
			console.AwaitScreen("Do you want to proceed?")
			second := send(l, id, "1")
			awaitMessage(l, id, second, deck.MessageQueued, "waiting")
			l.WantRefused("dialog", "mode", id, "acceptEdits")
			l.Deckctl("release", held.ID)
			asked := awaitDialog(l, "Allow this?")
			awaitMessage(l, id, second, deck.MessageQueued, "waiting")
			l.Deckctl("deny", asked.ID)
			awaitMessage(l, id, second, deck.MessageDelivered, "")
			l.WantNoFile("made")
			if got, want := prompts(l, id), []string{script.Cue, "1"}; !slices.Equal(got, want) {
				t.Errorf("the prompts are %q, want %q", got, want)
			}
		})
	}
}

func TestStopModeAndCommandsInVimMode(t *testing.T) {
	l := newLab(t)
	claude := l.Claude(lab.CurrentClaude)
	l.Write(claude.Settings(), `{"editorMode": "vim", "permissions": {"defaultMode": "default"}}`)
	l.Deckd()
	console := claude.New()
	id := console.Session.ID

	script := claude.Script(make(model.Gate))
	deliver(l, id, script.Cue)
	l.AwaitAsked(script, 1)
	l.WantRefused("a turn is running", "mode", id, "plan")
	l.Deckctl("stop", id)
	l.AwaitState(id, deck.Idle)
	deliver(l, id, "dd is no key here") // Nor is the stopped prompt in its way.
	l.AwaitDone(id, model.Finished)

	l.Deckctl("mode", id, "plan")
	wantMode(l, id, "plan")
	l.WantRefused("offers only", "mode", id, "bypassPermissions")
	l.WantRefused("has no mode", "mode", id, "fast")
	wantMode(l, id, "plan")
	l.Deckctl("mode", id, "default")
	console.AwaitScreen("manual mode on")

	deliver(l, id, "!touch ran")
	l.AwaitFile("ran")
	l.AwaitEvents(id, deck.KindReply, 2)
	deliver(l, id, "/login")
	login := awaitDialog(l, "Choose how to log in")
	l.WantRefused("choose one", "approve", login.ID)
	console.PressUntil("Escape", func() bool { return !console.Shows("Select login method") })
	l.AwaitStatus(login.ID, deck.AtTerminal)
	if cleared := deliver(l, id, "/clear"); cleared.Route != deck.CommandRoute {
		t.Errorf("it went by %+v", cleared.Route)
	}
	l.AwaitState(id, deck.Ended)
}

func TestAProgramThatDeckdCannotReadIsNotTypedInto(t *testing.T) {
	l := newLab(t)
	need.Program(t, "tmux")
	l.Must(os.Symlink("/bin/cat", filepath.Join(l.Dir, "gemini")))
	l.Setenv("PATH", l.Dir+":"+l.Getenv("PATH"))
	l.Deckd()
	l.Deckctl("setup", "--yes", "--no-service")
	plain := lab.JSON[deck.SessionDetail](l, "new", "--agent", "gemini", "--json")
	if message := lab.JSON[deck.Message](l, "send", plain.ID, "--json", "touch made"); message.Status != deck.MessageQueued {
		t.Errorf("the message is %+v", message)
	}
	l.WantRefused("no input box that deckd knows", "mode", plain.ID, "plan")
}

func TestStartUpDialogsFollowOneAnother(t *testing.T) {
	l := newLab(t)
	claude := l.Claude(lab.CurrentClaude)
	l.Write(filepath.Join(l.ClaudeDir, ".claude.json"), `{"hasCompletedOnboarding": true}`)
	l.Deckd()
	first := claude.Begin().Session.ID
	l.Deckctl("answer", awaitDialog(l, "Trust this folder?").ID, "2")
	l.Deckctl("approve", awaitDialog(l, "Use the API key from the environment?").ID)
	l.Deckctl("deny", awaitDialog(l, "Make auto mode the default?").ID)
	deliver(l, first, "Hello")
	l.AwaitDone(first, model.Finished)
	wantMode(l, first, "default")
	deliver(l, first, "/exit")
	l.AwaitState(first, deck.Ended)

	claude.Begin("--", "--resume")
	l.Deckctl("answer", awaitDialog(l, "Choose a conversation to resume").ID, "1")
	l.AwaitState(first, deck.Idle)
}
