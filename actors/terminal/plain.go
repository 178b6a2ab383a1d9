package terminal

import (
	"cmp"
	"context"

	"deckd/actors/deck"
)

// Plain launches the user's shell, which tells deckd nothing, so its session is idle for as long as it runs.
type Plain struct{}

// Prepare implements deck.Launcher. Arguments are used only once, since nothing is known of what they do.
func (Plain) Prepare(_ context.Context, launch deck.Launch) (deck.Launched, error) {
	command := []string{cmp.Or(deck.Getenv(launch.Env, "SHELL"), "/bin/sh")}
	if !launch.Again {
		command = append(command, launch.Args...)
	}
	return deck.Launched{Session: cmp.Or(launch.Session, launch.Terminal), Command: command}, nil
}

// ResumeCommand implements deck.Launcher.
func (Plain) ResumeCommand(string) []string { return nil }
