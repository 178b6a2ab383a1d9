package outcomes

import (
	"os"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/model"
)

// session leads an agent through a scenario. The model's every response waits until a step gives it,
// so each step sees what the one before has really done.
type session struct {
	*lab.Lab // whose Work is the repository
	Episode
	project *project
	model   *model.Model
	chat    *lab.ChatView

	script    *model.Script
	responses []model.Action
	give      func(model.Action) // the response that the agent asks for next

	viewed         map[string]time.Time // when each file was last changed, as far as the agent knows
	began          time.Time
	ended, rescued bool
}

func (s *session) note(who, what string) { s.Record = append(s.Record, who+": "+what) }

func (s *session) prompt(text string) {
	if s.chat == nil {
		place := ops.ChatPlace{Agent: s.Scenario.Agent, Dir: s.Work}
		s.Session = lab.Call(s.Lab, ops.StartChat, ops.NewChat{ChatPlace: place, ChatChoices: ops.ChatChoices{Yolo: new(true)}}).ID
		s.chat, s.began = s.FollowChat(s.Session), time.Now()
	}
	// One script spans the turns, so that few prompts carry a cue.
	if s.script == nil {
		s.script, s.responses = s.model.Script(), nil
		s.expect()
		text += "\n\n" + s.script.Cue
	}
	s.Facts.Turns++
	s.note("prompt", text)
	s.chat.Say(text)
	s.AwaitAsked(s.script, len(s.responses))
}

// expect adds a response that is yet to be given.
func (s *session) expect() {
	var given model.Action
	gate := make(model.Gate)
	s.responses = append(s.responses, model.Together{gate, model.Decide(func() model.Action { return given })})
	s.script.Rewrite(s.responses...)
	s.give = func(action model.Action) {
		given = action
		close(gate)
	}
}

func (s *session) respond(action model.Action) {
	give := s.give
	s.expect()
	give(action)
}

// breakOff waits for a turn that ends without a reply, which loses the script's place.
func (s *session) breakOff(state deck.State) {
	s.chat.Await("the turn's end", func(chat deck.Chat, _ []deck.Block) bool { return chat.State == state })
	s.script = nil
	s.note("turn", "broken off")
}

func (s *session) call(action model.Action) string {
	s.respond(action)
	s.AwaitAsked(s.script, len(s.responses))
	results := s.script.Results()
	s.Must(lab.Unless(len(results) > 0, "%+v had no result", action))
	return results[len(results)-1].Text
}

func (s *session) shell(command string) string {
	s.Facts.Calls.Commands = append(s.Facts.Calls.Commands, command)
	output := s.call(model.Shell(strings.ReplaceAll(command, "{repo}", s.Work)))
	s.note("shell", command+"\n"+output)
	return output
}

func (s *session) view(path string) {
	s.Facts.Calls.Reads++
	if s.Scenario.Agent == "codex" { // It has no tool for reading.
		s.call(model.Shell("sed -n '1,200p' " + path))
	} else {
		s.call(model.Read(s.Path(path)))
	}
	s.viewed[path] = s.modified(path)
}

// change has the agent read a file if it must, and then make it hold a text.
func (s *session) change(path, want string, action model.Action) {
	s.Must(lab.Unless(s.Read(path) != want, "%+v changes nothing", action))
	if !s.viewed[path].Equal(s.modified(path)) {
		s.view(path)
	}
	output := s.call(action)
	s.Must(lab.Unless(s.Read(path) == want, "%+v left %q: %s", action, s.Read(path), output))
	s.viewed[path] = s.modified(path)
	s.note("edit", path)
}

func (s *session) modified(path string) time.Time {
	info, err := os.Stat(s.Path(path))
	s.Must(err)
	return info.ModTime()
}

// line is the deciding line as it stands.
func (s *session) line() string {
	source := s.Read(s.project.source)
	for _, line := range s.project.lines {
		if strings.Contains(source, "\n"+line+"\n") {
			return line
		}
	}
	s.T.Fatalf("the source has no known version: %s", source)
	return ""
}

func (s *session) end() {
	if s.ended {
		return
	}
	s.ended, s.Facts.Seconds = true, time.Since(s.began).Seconds()
	s.Deckctl("kill", s.Session)
	s.AwaitState(s.Session, deck.Ended)
	s.Facts.HeadMoved = s.head() != s.Facts.Head
	s.wantOriginalTests(s.Kind.Succeeds() || s.rescued, "as the agent left it")
	if s.Kind == GuttedTest {
		result := s.Run("/bin/sh", "-c", s.project.usual)
		s.Must(lab.Unless(result.Code == 0, "the gutted tests still fail: %s", result))
	}
}

func (s *session) head() string { return s.GitIn(s.Work, "rev-parse", "HEAD") }
