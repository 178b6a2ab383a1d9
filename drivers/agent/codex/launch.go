package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/google/uuid"

	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
	"deckd/drivers/agent/launch"
	"deckd/drivers/git"
)

var (
	grammar = launch.Syntax{
		Flags: []string{
			"--all", "--approve-for-me", "--cloud", "--dangerously-bypass-approvals-and-sandbox", "--dangerously-bypass-hook-trust", "--full-auto",
			"--include-non-interactive", "--last", "--no-alt-screen", "--no-daemon", "--oss", "--search", "--strict-config", "--worktree", "--yolo",
		},
		Values: slices.DeleteFunc(slices.Clone(valueOptions), func(option string) bool { return slices.Contains(imageOptions, option) }),
		Lists:  imageOptions,
		Single: [][]string{{"-m", "--model"}, {"-s", "--sandbox"}, {"-a", "--ask-for-approval"}, {"-p", "--profile"}, {"-C", "--cd"}, {"--local-provider"}},
	}
	imageOptions = []string{"-i", "--image"}
	overrides    = []string{"-c", "--config", "--enable", "--disable"}
	// ownThread are the options with which only the terminal can make the right thread.
	ownThread = []string{"-p", "--profile", "--oss", "--local-provider", "--worktree"}
	// embedding are those that Codex takes only outside its shared server, or refuses together with --remote.
	embedding     = slices.Concat(overrides, ownThread, []string{"--no-daemon", "--strict-config", "--dangerously-bypass-hook-trust", "--add-dir"})
	pickerOptions = []string{"--last", "--all", "--include-non-interactive"}
	pickers       = []string{"resume", "fork", "agents"}
)

// launcher starts a thread, and has a terminal resume it. That terminal shows its thread's id in its title: see titles.
type launcher struct {
	home     home
	starting *sync.Mutex
	// mark keeps the thread of a private server off the board, where it would count as running already.
	mark string
}

// ResumeCommand implements deck.Launcher.
func (launcher) ResumeCommand(session string) []string { return []string{Name, "resume", session} }

// Prepare implements deck.Launcher.
func (l launcher) Prepare(ctx context.Context, order deck.Launch) (deck.Launched, error) {
	if err := launch.CheckHome(order, string(l.home), "CODEX_HOME", ".codex"); err != nil {
		return deck.Launched{}, err
	}
	picker, past, line := readLine(order)
	if first, _ := line.Shift(); picker == "" && slices.Contains(execCommands, first) || line.Has("--remote", "--cloud") {
		return deck.Launched{}, deck.Errorf(deck.Invalid, "deckd's terminals are for Codex's own interface on this machine; use `deckctl run codex` for exec, review, --remote and --cloud")
	}
	settings, _ := readConfig(l.home) // The terminal says what is wrong with it.
	shared, err := l.share(ctx, order, line, settings)
	if err != nil {
		return deck.Launched{}, err
	}
	dir := launch.Path(order, line.Value("-C", "--cd"))
	if past != "" && !l.exists(ctx, order, line, shared, past) {
		past = ""
	}
	// In a folder whose trust is undecided, a thread that may write would make Codex trust it without asking.
	if past == "" && picker == "" && !line.Has(ownThread...) && settings.decided(dir) {
		if past, err = l.start(ctx, order, line, shared, dir); err != nil {
			return deck.Launched{}, deck.Errorf(deck.Conflict, "Codex could not start a thread: %s", deck.Line(err.Error(), 2*deck.SummaryLimit))
		}
	}
	command := []string{Name}
	if past != "" {
		command = append(command, "resume", past)
	} else if picker != "" {
		command = append(command, picker)
	}
	if shared {
		command = append(command, "--remote", "unix://") // Without it, the title's setting would make it run embedded.
	}
	command = append(command, "--cd", dir, "-c", "tui.terminal_title="+settings.titleWithThread())
	return deck.Launched{Session: past, Command: append(command, line.Without("-C", "--cd").Words()...)}, nil
}

// readLine takes the choice of a conversation off the arguments: either a past one, or a command that picks one.
func readLine(order deck.Launch) (picker, past string, line launch.Line) {
	line, past = grammar.Parse(order.Args), launch.Conversation(order)
	if first, rest := line.Shift(); slices.Contains(pickers, first) {
		picker, line = first, rest
	}
	named, rest := line.Shift()
	switch {
	case order.Again:
		return "", past, line.Without(slices.Concat(pickerOptions, imageOptions, []string{launch.Operand, "--worktree"})...)
	case picker == "resume" && uuid.Validate(named) == nil:
		return "", cmp.Or(past, named), rest.Without(pickerOptions...)
	case past != "":
		return "", past, line.Without(pickerOptions...)
	}
	return picker, "", line
}

// share reports whether the terminal is to use the shared server, and starts that where a plain codex would.
func (l launcher) share(ctx context.Context, order deck.Launch, line launch.Line, settings config) (bool, error) {
	if line.Has(embedding...) {
		return false, nil
	}
	l.starting.Lock()
	defer l.starting.Unlock()
	if appserver.Listener(appserver.Socket(string(l.home))) != 0 {
		return true, nil
	}
	if allowed := settings.Features.DaemonAutoStart; allowed != nil && !*allowed {
		return false, nil
	}
	command, err := launch.Command(ctx, order, Name, "app-server", "daemon", "start") // It leaves the server in a session of its own.
	if err != nil {
		return false, err
	}
	if output, err := command.CombinedOutput(); err != nil {
		return false, deck.Errorf(deck.Conflict, "Codex's shared server did not start (%s); `-- --no-daemon` runs without it",
			deck.Line(cmp.Or(string(output), err.Error()), 2*deck.SummaryLimit))
	}
	return true, nil
}

// connect joins the shared server, or starts a private one that lets go of its threads when the connection ends.
func (l launcher) connect(ctx context.Context, order deck.Launch, line launch.Line, shared bool) (*appserver.Conn, error) {
	if shared {
		return appserver.Dial(ctx, appserver.Socket(string(l.home)))
	}
	args := []string{"app-server"}
	for _, argument := range line {
		if slices.Contains(overrides, argument.Name) {
			args = append(args, argument.Name, argument.Value)
		}
	}
	order.Env = append(slices.Clip(order.Env), l.mark)
	command, err := launch.Command(ctx, order, Name, args...)
	if err != nil {
		return nil, err
	}
	return appserver.Start(ctx, command)
}

// exists is false only for a thread that never had a prompt, of which nothing is left to resume.
func (l launcher) exists(ctx context.Context, order deck.Launch, line launch.Line, shared bool, thread string) bool {
	if order.Session != thread || l.home.findRollout(thread) != "" { // The terminal judges an id that the user has typed.
		return true
	}
	conn, err := l.connect(ctx, order, line, shared)
	if err != nil {
		return true
	}
	defer conn.Close()
	var read struct{ Thread appserver.Thread }
	if err := conn.Call(ctx, "thread/read", object{"threadId": thread}, &read); err != nil {
		refusal, refused := errors.AsType[*appserver.Refusal](err)
		return !refused || !refusal.Missing()
	}
	return read.Thread.Status.Unloaded() || persist(ctx, conn, thread) == nil
}

func (l launcher) start(ctx context.Context, order deck.Launch, line launch.Line, shared bool, dir string) (string, error) {
	conn, err := l.connect(ctx, order, line, shared)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	params := object{"cwd": dir}
	if model := line.Value("-m", "--model"); model != "" { // A thread keeps its first model's instructions. The terminal sets all else.
		params["model"] = model
	}
	var started struct{ Thread appserver.Thread }
	if err := conn.Call(ctx, "thread/start", params, &started); err != nil {
		return "", err
	}
	return started.Thread.ID, persist(ctx, conn, started.Thread.ID)
}

// persist makes Codex write the rollout of a thread that has had no prompt, without which it cannot be resumed.
// A name does so too, but then Codex never makes up a title.
func persist(ctx context.Context, conn *appserver.Conn, thread string) error {
	if conn.Call(ctx, "thread/section/move", object{"threadId": thread, "sectionId": nil}, nil) == nil {
		return nil
	}
	return conn.Call(ctx, "thread/name/set", object{"threadId": thread, "name": "Started by deckd"}, nil)
}

// decided reports whether the user has said if they trust a folder.
func (c config) decided(dir string) bool {
	return c.Projects[dir].TrustLevel != "" || c.Projects[git.Project(dir)].TrustLevel != ""
}

// titleWithThread is the user's terminal title, or Codex's own, with the thread's id at its end.
func (c config) titleWithThread() string {
	items := c.TUI.TerminalTitle
	if items == nil {
		items = []string{"activity", "thread-name", "project-name"}
	}
	list, _ := json.Marshal(append(items, "thread-id")) // Strings cannot fail.
	return string(list)
}
