package conformance

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/config/need"
)

// hermesHost loads the installed plugin and calls it as Hermes does. Like `hermes -z`, it exits past every exit handler.
const hermesHost = `
import importlib.util, json, os, sys, types
spec = importlib.util.spec_from_file_location("hermes_plugins.deckd", sys.argv[1])
plugin = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(plugin)
hooks = {}
def pin(folder):
    sys.modules["agent.runtime_cwd"] = types.SimpleNamespace(resolve_agent_cwd=lambda: folder)
plugin.register(types.SimpleNamespace(register_hook=hooks.__setitem__))
for line in sys.stdin:
    name, arguments = json.loads(line)
    if "pinned_folder" in arguments:
        pin(arguments.pop("pinned_folder"))
    result = hooks[name](telemetry_schema_version="hermes.observer.v1", conversation_history=[object()], **arguments)
    print("done" if result is None else result, flush=True)
os._exit(0)
`

type hermes struct {
	*puppet
	session, turn string
	call          fields
}

func startHermes(l *lab.Lab, session string) standIn {
	python := need.Program(l.T, "python3")
	if l.Exists("/usr/bin/python3") {
		python = "/usr/bin/python3" // A version manager's shim would not run in a cleared environment.
	}
	l.Write(filepath.Join(l.Dir, ".hermes", "config.yaml"), "")
	l.Deckctl("setup", "--yes", "--no-service", "--hermes")
	files, _ := filepath.Glob(filepath.Join(l.Dir, ".hermes", "plugins", "*", "__init__.py"))
	if len(files) != 1 {
		l.T.Fatalf("setup has installed %v", files)
	}
	return &hermes{puppet: startPuppet(l, l.Command(python, "-W", "error", "-c", hermesHost, files[0])), session: session}
}

func (h *hermes) hook(name string, more fields) {
	arguments := fields{"session_id": h.session, "turn_id": h.turn, "model": "some-model"}
	maps.Copy(arguments, more)
	h.do(asJSON([]any{name, arguments}))
}

func (h *hermes) prompt(text string) {
	h.turn += "t"
	h.hook("pre_llm_call", fields{"user_message": []fields{{"type": "image_url"}, {"type": "text", "text": text}}})
}

func (h *hermes) ask(command string) {
	h.call = fields{"tool_name": "terminal", "tool_call_id": h.turn + command, "args": fields{"command": command}, "status": "ok"}
	h.hook("pre_tool_call", h.call)
	h.hook("pre_approval_request", fields{"session_id": nil, "session_key": "default", "surface": "cli"})
}

func (h *hermes) allow() {
	h.hook("post_approval_response", fields{"surface": "cli", "choice": "once"})
}
func (h *hermes) finish()    { h.hook("post_tool_call", h.call) }
func (h *hermes) interrupt() { h.hook("on_session_end", fields{"interrupted": true}) }

func (h *hermes) reply(text string) {
	h.hook("post_llm_call", fields{"assistant_response": text})
	h.hook("on_session_end", fields{"completed": true})
}

func (h *hermes) fail(why string) {
	h.hook("api_request_error", fields{"retryable": true, "retry_count": 0, "max_retries": 3, "error": fields{"message": "Busy"}})
	h.hook("api_request_error", fields{"retryable": false, "error": fields{"message": why}})
}

func TestHermesKeepsSubagentsAndReviewsOffTheBoard(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Deckd()
	h := startHermes(l, watchedID).(*hermes)
	h.prompt("Delegate")
	h.hook("subagent_start", fields{"parent_session_id": watchedID, "child_session_id": "child", "child_goal": "Tidy up"})
	child := &hermes{puppet: h.puppet, session: "child", turn: "c"}
	child.prompt("Tidy up")
	child.ask("rm litter")
	l.AwaitSession(watchedID, "waiting for its subagent's call", func(s deck.SessionDetail) bool {
		return s.State == deck.Waiting && s.ToolSummary == "rm litter" && len(s.Subagents) == 1 && strings.Contains(s.Subagents[0].Name, "Tidy up")
	})
	child.allow()
	child.reply("Tidy.")
	h.hook("subagent_stop", fields{"child_session_id": "child"})
	h.session = "after-compression"
	h.reply("All done.")
	l.AwaitDone(watchedID, "All done.")

	h.turn = "review"
	h.hook("pre_llm_call", fields{"parent_session_id": h.session, "user_message": "Review the conversation"})
	h.ask("echo remember")
	h.prompt("Go on")
	h.reply("In the same row.")
	l.AwaitDone(watchedID, "In the same row.")
	h.hook("on_session_finalize", nil)
	l.AwaitState(watchedID, deck.Ended)
	if all := lab.Call(l, ops.ListSessions, ops.SessionFilter{}); len(all) > 0 || len(l.Events(watchedID, deck.KindToolStart)) != 1 || len(l.AwaitEvents(watchedID, deck.KindPrompt, 2)) != 2 {
		t.Errorf("the board has %+v, and the timeline %+v", all, l.Events(watchedID, deck.KindToolStart))
	}
}

func TestHermesShowsItsFolderItsQuestionAndItsLastTry(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	l.Deckd()
	l.Setenv("TERMINAL_CWD", "~/notes")
	h := startHermes(l, watchedID).(*hermes)
	h.prompt("Tidy up")
	question := fields{"tool_name": "clarify", "tool_call_id": "1", "args": fields{"questions": []fields{{"question": "Which ones?"}}}}
	h.hook("pre_tool_call", question)
	l.AwaitSession(watchedID, "waiting for an answer in the configured folder", func(s deck.SessionDetail) bool {
		return s.State == deck.Waiting && s.ToolSummary == "Which ones?" && s.Cwd == filepath.Join(l.Dir, "notes")
	})
	h.hook("post_tool_call", question)
	l.AwaitState(watchedID, deck.Working)
	for tried, message := range []string{"First", "Second", "Third"} { // Hermes counts a try after it has told of it.
		h.hook("api_request_error", fields{"retryable": true, "retry_count": tried, "max_retries": 3, "error": fields{"message": message}})
	}
	if failures := l.AwaitEvents(watchedID, deck.KindError, 1); len(failures) != 1 || failures[0].Text != "Third" {
		t.Errorf("the timeline has %+v", failures)
	}

	h.hook("pre_llm_call", fields{"session_id": "in-gateway", "pinned_folder": l.Work})
	l.AwaitSession("in-gateway", "in its own folder", func(s deck.SessionDetail) bool { return s.Cwd == l.Work })
}

func TestHermesGoesOnWhateverBecomesOfTheHook(t *testing.T) {
	t.Parallel()
	l := lab.New(t)
	h := startHermes(l, watchedID).(*hermes)
	hook, release := strings.TrimSpace(l.Run("/usr/bin/find", l.Paths.Data, "-name", "deckhook").Stdout), l.Path("release")
	l.Must(os.Remove(hook))
	h.prompt("Without the program")
	for _, name := range []string{"pre_llm_call", "pre_tool_call", "api_request_error", "subagent_stop"} {
		h.hook(name, fields{"args": 7, "retry_count": "x", "user_message": 1})
	}

	// This one is loud, reads nothing, and ends only once the callback has returned.
	l.Must(syscall.Mkfifo(release, 0o600))
	l.WriteProgram(hook, "#!/bin/sh\necho out; echo err >&2; echo >"+release+"\n")
	h.prompt(strings.Repeat("甲", 1<<17))
	l.Read(release)
	h.exit()
}
