package orchestrator

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"deckd/actors/chat"
	"deckd/actors/deck"
)

const (
	searchDepth = 2
	maxSearched = 5000
)

// Escalate hands a task to the person. The orchestrator is not told of that matter again.
func (o *Orchestrator) Escalate(ctx context.Context, command deck.Command, id, reason string) (deck.TaskDetail, error) {
	if strings.TrimSpace(reason) == "" {
		return deck.TaskDetail{}, deck.Errorf(deck.Invalid, "give the reason")
	}
	return o.Tasks.Escalate(ctx, command, id, Name+" asks: "+reason)
}

// Message sends text to a task's worker, which is the only kind of session that the orchestrator can steer.
func (o *Orchestrator) Message(ctx context.Context, command deck.Command, id, text string) (deck.Message, error) {
	found, err := o.Tasks.Get(ctx, id)
	switch {
	case err != nil:
		return deck.Message{}, err
	case strings.TrimSpace(text) == "":
		return deck.Message{}, deck.Errorf(deck.Invalid, "the text is blank")
	case o.Tasks.Duty(found.Session).Role != deck.AsWorker:
		return deck.Message{}, deck.Errorf(deck.Conflict, "task %s has no worker at present; resume it with a prompt, or start it", found.ID)
	}
	// Behind these words it cannot be one of the agent's own commands, such as /permissions.
	sent, err := o.Chats.Say(ctx, chat.Order{Command: command, Local: true}, found.Session, deck.Message{Text: "From " + Name + ":\n" + text})
	sent.Text = ""
	return sent, err
}

// Repositories lists those in a portfolio's folder or, without one, those among the folders that deckd knows.
func (o *Orchestrator) Repositories(ctx context.Context, portfolio string) ([]string, error) {
	if portfolio != "" {
		found, err := o.Tasks.Get(ctx, portfolio)
		if err != nil {
			return nil, err
		}
		if found.Repo != "" {
			return repositoriesIn(found.Repo)
		}
	}
	offer, err := o.Chats.Offer(ctx)
	return slices.DeleteFunc(append([]string{}, offer.Folders...), func(dir string) bool { return !isRepository(dir) }), err
}

func isRepository(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, ".git"))
	return err == nil
}

func repositoriesIn(root string) ([]string, error) {
	found, searched := []string{}, 0
	err := fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		dir := filepath.Join(root, path)
		switch searched++; {
		case path == "." && err != nil:
			return deck.Errorf(deck.Conflict, "cannot read the folder %s", root)
		case searched > maxSearched:
			return deck.Errorf(deck.TooLarge, "%s has over %d entries; give the portfolio a narrower folder", root, maxSearched)
		case err == nil && isRepository(dir) && (path == "." || !strings.HasPrefix(entry.Name(), ".")):
			found = append(found, dir)
		case path == "." || err == nil && !strings.HasPrefix(entry.Name(), ".") && strings.Count(path, "/")+1 < searchDepth:
			return nil
		}
		if entry.IsDir() && path != "." {
			return fs.SkipDir
		}
		return nil
	})
	return found, err
}
