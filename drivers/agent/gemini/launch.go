package gemini

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"deckd/actors/deck"
	"deckd/config/paths"
	"deckd/drivers/agent/connect"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/agent/launch"
	"deckd/drivers/process"
	"deckd/drivers/program"
)

var (
	grammar = launch.Syntax{
		Flags: []string{"-d", "--debug", "-s", "--sandbox", "--skip-trust", "-y", "--yolo", "--screen-reader", "--raw-output", "--accept-raw-output-risk"},
		Values: []string{
			"-m", "--model", "-p", "--prompt", "-i", "--prompt-interactive", "--approval-mode", "--session-id", "--session-file",
			"-e", "--extensions", "-o", "--output-format", "--include-directories", "--policy", "--admin-policy", "--allowed-tools", "--allowed-mcp-server-names",
		},
		Optional: []string{"-r", "--resume", "-w", "--worktree"},
		Single:   [][]string{{"-m", "--model"}, {"--approval-mode", "-y", "--yolo"}},
	}
	// choosers pick the conversation.
	choosers = []string{"-r", "--resume", "--session-id", "--session-file"}
	actOnce  = []string{launch.Operand, "-p", "--prompt", "-i", "--prompt-interactive", "-w", "--worktree"}
)

type launcher struct{ own paths.Paths }

// ResumeCommand implements deck.Launcher.
func (launcher) ResumeCommand(session string) []string { return []string{Name, "--resume", session} }

// Prepare implements deck.Launcher. Gemini CLI takes hooks for one run only from a file of root's, so it needs setup.
func (l launcher) Prepare(ctx context.Context, order deck.Launch) (deck.Launched, error) {
	if _, err := process.LookPath(Name, order.Dir, order.Env); err != nil {
		return deck.Launched{}, err
	}
	if err := launch.CheckHome(order, home(), homeVariable, ""); err != nil {
		return deck.Launched{}, err
	}
	own := connect.Home{Paths: l.own, Hook: program.In(l.own.Data, "deckhook").Copy}
	if why := settingsFile(own).Skips("SessionStart", own.Hook); why != "" {
		return deck.Launched{}, deck.Errorf(deck.Conflict, "deckd could not follow Gemini CLI, since %s; run `deckctl setup`", why)
	}
	line, words := grammar.Parse(order.Args), order.Args
	if order.Again {
		line = line.Without(choosers...).Without(actOnce...)
		words = line.Words()
	}
	// A new conversation gets no id of deckd's: Gemini CLI restarts with the same arguments once a folder is trusted, and refuses an id in use.
	session := line.Value("-r", "--resume")
	if past := launch.Conversation(order); past != "" {
		if session, words = "", line.Without(choosers...).Words(); resumable(ctx, past) {
			session, words = past, append(words, "--resume", past)
		}
	}
	if uuid.Validate(session) != nil {
		session = ""
	}
	return deck.Launched{Session: session, Command: slices.Concat([]string{Name}, words)}, nil
}

// resumable reports whether a session has had a prompt. Gemini CLI refuses to resume any other.
func resumable(ctx context.Context, session string) (prompted bool) {
	const namedBy = 8 // characters of the id
	projects, _ := Archive{folder()}.projects()
	for _, project := range projects {
		entries, _ := os.ReadDir(filepath.Join(project, chatsFolder)) // No folder, no transcripts.
		for _, entry := range entries {
			if !strings.Contains(entry.Name(), "-"+session[:min(len(session), namedBy)]+".json") {
				continue
			}
			prompted = prompted || isOld(entry.Name())
			_ = jsonl.Backward(ctx, filepath.Join(project, chatsFolder, entry.Name()), 0, func(line []byte, _ int64) error {
				var r record
				if prompted = prompted || jsonl.Decode(line, &r) == nil && r.Type == fromUser && typed(string(r.Content)) != ""; prompted {
					return jsonl.ErrEnough
				}
				return nil
			})
		}
	}
	return prompted
}
