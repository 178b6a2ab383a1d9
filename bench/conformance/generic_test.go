package conformance

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/agents/orca"
	"deckd/bench/lab"
)

// reporter is the adapter of an agent that takes answers, but has no model to script and no settings.
// Its ask returns the words that allow the request, and how to wait until the agent has heard them.
type reporter struct {
	prompt, reply func(text string)
	ask           func() (answer []string, heard func())
	exit          func()
	can           []deck.Ability
}

// reporters are keyed by the names in the registry. Each runs before deckd starts.
var reporters = map[string]func(*lab.Lab) reporter{"generic": startGeneric, "orca": startOrca}

func startGeneric(l *lab.Lab) reporter {
	start := func(event string, more map[string]any) *lab.Process {
		payload := map[string]any{"session": "job-1", "event": event, "cwd": l.Work}
		maps.Copy(payload, more)
		text, err := json.Marshal(payload)
		l.Must(err)
		command := l.Command("deckhook", "generic")
		command.Stdin = strings.NewReader(string(text))
		return l.Start(command)
	}
	says := func(event string) func(string) {
		return func(text string) { l.Wait(start(event, map[string]any{"text": text})) }
	}
	return reporter{prompt: says("prompt"), reply: says("reply"), exit: func() { says("end")("") }, ask: func() ([]string, func()) {
		held := start("permission", map[string]any{"tool": "shell", "command": "make deploy", "call": "c1"})
		return []string{"approve"}, func() {
			result := l.Wait(held)
			l.Must(lab.Unless(result.Stdout == `{"decision":"allow"}`, "the hook gives %s", result))
			l.Wait(start("tool_end", map[string]any{"call": "c1"}))
		}
	}}
}

// menu is an agent that deckd does not know. It asks once the file ask exists, and writes down the choice.
const menu = `stty -icanon -echo; until [ -e ask ]; do sleep 0.1; done; at=1
while :; do
  printf '\033[H\033[2Jmake deploy\nRun this command?\n\n'
  n=0; for label in 'Skip it' 'Run it'; do n=$((n+1)); [ $n = $at ] && mark='>' || mark=' '; echo " $mark $n. $label"; done
  case $(dd bs=3 count=1 2>/dev/null) in *B) at=2;; *A) at=1;; '') break;; esac
done
printf '\033[H\033[2J'; echo $at > chosen; exec cat`

func startOrca(l *lab.Lab) reporter {
	app := orca.Install(l)
	app.Open("one", "/bin/sh", "-c", menu)
	app.Start()
	row := orca.Fields{}
	return reporter{
		can:    []deck.Ability{deck.CanFocus, deck.CanPeek},
		prompt: func(text string) { row["prompt"] = text; app.Hear("one", "droid", "working", row) },
		reply:  func(text string) { row["lastAssistantMessage"] = text; app.Hear("one", "droid", "done", row) },
		exit:   app.Quit,
		ask: func() ([]string, func()) {
			l.Write("ask", "")
			app.Hear("one", "droid", "waiting", row)
			return []string{"answer", "Run it"}, func() {
				l.Eventually(func() error {
					return lab.Unless(l.Exists("chosen") && l.Read("chosen") == "2\n", "the agent has not got its second option")
				})
			}
		},
	}
}

func TestAReporterIsShownAndAnsweredOnceAcrossARestart(t *testing.T) {
	t.Parallel()
	for agent, start := range reporters {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			l := lab.New(t)
			r := start(l)
			daemon := l.Deckd()
			r.prompt("Ship 甲虫")
			only := lab.Await(l, "one working session", ops.ListSessions, ops.SessionFilter{}, func(live []deck.Session) bool {
				return len(live) == 1 && live[0].State == deck.Working
			})[0]
			if only.Agent != agent || only.Cwd != l.Work || only.Title == "" || !slices.Equal(only.Can, r.can) {
				t.Errorf("the session is %+v", only)
			}
			for _, args := range [][]string{{"stop", only.ID}, {"send", only.ID, "Hello"}} {
				if result := l.Run("deckctl", args...); result.Code != 1 {
					t.Errorf("%s, which it does not declare, gives %s", args[0], result)
				}
			}

			answer, heard := r.ask()
			request := l.AwaitRequest()
			l.AwaitState(only.ID, deck.Waiting)
			daemon.Kill()
			l.Deckd()
			answer = slices.Insert(answer, 1, request.ID)
			l.Deckctl(answer...)
			heard()
			l.AwaitStatus(request.ID, deck.Delivered)
			l.WantRefused("first", answer...)

			r.reply("Shipped.")
			l.AwaitDone(only.ID, "Shipped.")
			r.exit()
			l.AwaitState(only.ID, deck.Ended)
			if all := lab.JSON[[]deck.Session](l, "ls", "--all", "--json"); len(all) != 1 {
				t.Errorf("ls --all gives %+v", all)
			}
			if problems := lab.Call(l, ops.Status, ops.None{}).Problems; len(problems) > 0 {
				t.Errorf("deckd has the problems %+v", problems)
			}
		})
	}
}
