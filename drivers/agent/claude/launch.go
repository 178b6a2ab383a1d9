package claude

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"deckd/actors/deck"
	"deckd/config/paths"
	"deckd/drivers/agent/claude/settings"
	"deckd/drivers/agent/launch"
	"deckd/drivers/program"
	"deckd/drivers/safefile"
	"deckd/drivers/watch"
)

const (
	versionPatience  = 20 * time.Second
	maxSettingsBytes = 16 << 20
)

var (
	grammar = launch.Syntax{
		Flags: []string{
			"--allow-account-switch", "--allow-dangerously-skip-permissions", "--ax-screen-reader", "--bare", "--brief", "--chrome", "-c", "--continue",
			"--dangerously-skip-permissions", "--disable-slash-commands", "--exclude-dynamic-system-prompt-sections", "--fork-session", "--ide",
			"--no-chrome", "--no-session-persistence", "-p", "--print", "--restricted", "--safe-mode", "--strict-mcp-config", "--tmux", "--verbose",
		},
		Values: []string{
			"--agents", "--append-system-prompt", "--append-system-prompt-file", "--debug-file", "--json-schema", "-n", "--name", "--plugin-dir",
			"--settings", "--system-prompt", "--system-prompt-file",
		},
		Optional: []string{"--cloud", "-d", "--debug", "--from-pr", "--remote-control", "-r", "--resume", "--teleport", "-w", "--worktree"},
		Lists: []string{
			"--add-dir", "--allowedTools", "--allowed-tools", "--betas", "--disallowedTools", "--disallowed-tools", "--file", "--mcp-config", "--tools",
		},
	}
	// choosers pick a past conversation.
	choosers = []string{"-c", "--continue", "-r", "--resume", "--from-pr", "--teleport", "--cloud"}
	actOnce  = []string{launch.Operand, "--session-id", "--fork-session", "--resume-session-at", "-n", "--name", "-w", "--worktree", "--tmux", "--file"}
)

// launcher starts Claude Code with deckd's hooks in settings of its own. They are the commands that setup installs,
// and Claude Code runs equal commands once.
type launcher struct {
	home string
	own  paths.Paths
}

// ResumeCommand implements deck.Launcher.
func (launcher) ResumeCommand(session string) []string { return []string{Name, "--resume", session} }

// Prepare implements deck.Launcher.
func (l launcher) Prepare(ctx context.Context, order deck.Launch) (deck.Launched, error) {
	if err := launch.CheckHome(order, l.home, "CLAUDE_CONFIG_DIR", ".claude"); err != nil {
		return deck.Launched{}, err
	}
	line := grammar.Parse(order.Args)
	if order.Again {
		line = line.Without(choosers...).Without(actOnce...)
	}
	file, err := l.writeSettings(ctx, order, line.Value("--settings"))
	if err != nil {
		return deck.Launched{}, err
	}
	session, words := l.choose(launch.Conversation(order), line.Without("--settings"))
	return deck.Launched{Session: session, Command: slices.Concat([]string{Name, "--settings", file}, words)}, nil
}

// choose returns the session that the words lead to, unless Claude Code will pick it.
func (l launcher) choose(past string, line launch.Line) (session string, words []string) {
	if past != "" {
		line = line.Without(choosers...)
		if transcript := findTranscript(l.home, past); transcript == "" || lacksMessages(transcript) { // It never had a prompt.
			if transcript != "" {
				past = uuid.NewString() // Claude Code would neither resume that id nor use it again.
			}
			return past, slices.Concat([]string{"--session-id", past}, line.Without("--session-id", "--fork-session").Words())
		}
		words = []string{"--resume", past}
	} else if named := line.Value("-r", "--resume"); uuid.Validate(named) == nil {
		past = named
	}
	switch session = line.Value("--session-id"); {
	case uuid.Validate(session) == nil:
	case past != "" && !line.Has("--fork-session"):
		session = past
	case past == "" && line.Has(choosers...), session != "":
		session = ""
	default:
		session = uuid.NewString()
		words = append(words, "--session-id", session)
	}
	return session, append(words, line.Words()...)
}

// writeSettings adds the hooks to the user's own --settings, since only the last of several would count.
func (l launcher) writeSettings(ctx context.Context, order deck.Launch, own string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, versionPatience)
	defer cancel()
	command, err := launch.Command(ctx, order, Name, "--version")
	if err != nil {
		return "", err
	}
	version, _ := settings.Ask(command) // Any release takes the baseline's events.
	content, err := readOwnSettings(order, own)
	hook := program.In(l.own.Data, "deckhook")
	if err == nil {
		content, err = settings.Hook(hook.Copy, l.own.State).AddTo(content, cmp.Or(version, settings.Baseline).Events())
	}
	if err != nil {
		return "", deck.Errorf(deck.Invalid, "cannot use --settings: %s", deck.Line(err.Error(), deck.PathLimit))
	}
	if err := hook.Refresh(); err != nil {
		return "", deck.Errorf(deck.Conflict, "%v", err)
	}
	if own != "" && !isInline(own) {
		content = anchorRules(content, filepath.Dir(launch.Path(order, own)))
	}
	file := l.own.TerminalSettings(order.Terminal)
	return file, safefile.Write(file, content, 0o600)
}

func isInline(settings string) bool { return strings.HasPrefix(strings.TrimSpace(settings), "{") }

func readOwnSettings(order deck.Launch, value string) ([]byte, error) {
	if value == "" || isInline(value) {
		return []byte(value), nil
	}
	return watch.ReadFile(launch.Path(order, value), maxSettingsBytes)
}

// anchorRules keeps the meaning of a rule such as Read(/secrets/**), whose path starts at the folder of its settings file.
func anchorRules(content []byte, dir string) []byte {
	quoted, _ := json.Marshal(strings.TrimSuffix(dir, "/")) // A string cannot fail.
	folder := strings.ReplaceAll(string(quoted[1:len(quoted)-1]), "$", "$$")
	return regexp.MustCompile(`("(?:Read|Glob|Grep|Write|\w*Edit)\(/)([^/])`).ReplaceAll(content, []byte("${1}"+folder+"/${2}"))
}

// findTranscript searches by name, since the rule that names a project's folder is lossy and has changed.
func findTranscript(home, session string) string {
	projects, _ := os.ReadDir(filepath.Join(home, "projects")) // No folder, no transcripts.
	for _, project := range projects {
		if path := filepath.Join(home, "projects", project.Name(), session+".jsonl"); isFile(path) {
			return path
		}
	}
	return ""
}

// lacksMessages holds for a transcript whose writer was ended just after it began.
func lacksMessages(transcript string) bool {
	text, err := watch.ReadFile(transcript, maxFileBytes)
	return err == nil && !bytes.Contains(text, []byte(`"message"`))
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
