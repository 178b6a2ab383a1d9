// Package launch holds what the agents' launchers share.
package launch

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/process"
)

// Command prepares a run of the agent as its terminal would run it.
func Command(ctx context.Context, order deck.Launch, agent string, args ...string) (*exec.Cmd, error) {
	program, err := process.LookPath(agent, order.Dir, order.Env)
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Env, command.WaitDelay = order.Dir, order.Env, time.Second
	return command, nil
}

// Path resolves a path as the agent would.
func Path(order deck.Launch, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(order.Dir, path)
}

// CheckHome refuses an agent that would keep its files elsewhere than in the folder that deckd follows.
// Without the variable, they lie in the user's home under a name.
func CheckHome(order deck.Launch, followed, variable, name string) error {
	used := filepath.Join(deck.Getenv(order.Env, "HOME"), name)
	if set := deck.Getenv(order.Env, variable); set != "" {
		used = Path(order, set)
	}
	a, _ := os.Stat(used) // One that is yet to be made goes by its name.
	b, _ := os.Stat(followed)
	if used == filepath.Clean(followed) || os.SameFile(a, b) {
		return nil
	}
	return deck.Errorf(deck.Conflict, "the agent would keep its files in %s, but deckd follows %s; give this shell and deckd the same %s",
		deck.Line(used, deck.PathLimit), followed, variable)
}

// Conversation is the one that an order goes on with, unless that is only a stand-in.
func Conversation(order deck.Launch) string {
	if deck.IsStartup(order.Session) {
		return ""
	}
	return order.Session
}
