package orca

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// Worktree is one of Orca's workspaces.
type Worktree struct {
	Path, Branch, DisplayName string
	HostID                    string // empty or "local" on this machine
	Agents                    []Agent
}

// Agent is what Orca last heard from the agent in a pane.
type Agent struct {
	PaneKey, AgentType, State, Prompt, DisplayName string
	LastAssistantMessage, ToolName, ToolInput      string
	Interrupted                                    bool
	StateStartedAt                                 float64
}

// Worktrees lists the workspaces with their agents.
func (a App) Worktrees(ctx context.Context) ([]Worktree, error) {
	const limit = 1000
	result, err := call[struct{ Worktrees []Worktree }](ctx, a, "worktree.ps", params{"limit": limit})
	return result.Worktrees, err
}

// Terminal is a pane under the handle that it has just now. Only its key lasts.
type Terminal struct {
	app    App
	handle string
}

// ErrNoPane means that a pane has closed.
var ErrNoPane = errors.New("it has no such pane")

// Terminal resolves a pane's key.
func (a App) Terminal(ctx context.Context, key string) (Terminal, error) {
	result, err := call[struct{ Terminal struct{ Handle string } }](ctx, a, "terminal.resolvePane", params{"paneKey": key})
	if refusal, ok := errors.AsType[*Refusal](err); ok && strings.Contains(refusal.Code+refusal.Message, "terminal_not_found") {
		err = ErrNoPane
	}
	return Terminal{a, result.Terminal.Handle}, err
}

// RunsAgent reports whether Orca sees an agent in the foreground.
func (t Terminal) RunsAgent(ctx context.Context) (bool, error) {
	result, err := call[struct{ IsRunningAgent bool }](ctx, t.app, "terminal.isRunningAgent", params{"terminal": t.handle})
	return result.IsRunningAgent, err
}

// Title is the one that the program has set.
func (t Terminal) Title(ctx context.Context) (string, error) {
	result, err := call[struct{ Terminal struct{ Title string } }](ctx, t.app, "terminal.show", params{"terminal": t.handle})
	return result.Terminal.Title, err
}

// Rows returns the screen, but for its blank rows, which Orca leaves out.
func (t Terminal) Rows(ctx context.Context) ([]string, error) {
	type read struct {
		Source, Draft string
		Tail          []string
	}
	result, err := call[struct{ Terminal read }](ctx, t.app, "terminal.read", params{"terminal": t.handle, "screen": true})
	rows, draft := result.Terminal.Tail, result.Terminal.Draft
	switch {
	case err != nil:
		return nil, err
	case result.Terminal.Source != "screen": // Its output as a stream holds dialogs that are long gone.
		return nil, errors.New("it has no screen to show for that pane; that needs Orca 1.4.187 or later")
	case draft == "":
		return rows, nil
	}
	// Orca takes a draft out of the input box, which would then pass for empty.
	for i, row := range slices.Backward(rows) {
		if row == "❯" || row == "›" || row == "»" {
			return slices.Replace(rows, i, i+1, strings.Split(row+" "+strings.ReplaceAll(draft, "\n", "\n  "), "\n")...), nil
		}
	}
	return nil, errors.New("it reports a draft, but no input box")
}

// Write sends bytes as they are.
func (t Terminal) Write(ctx context.Context, text string) error {
	result, err := call[struct{ Send struct{ Accepted bool } }](ctx, t.app, "terminal.send", params{"terminal": t.handle, "text": text})
	if err == nil && !result.Send.Accepted {
		err = errors.New("the terminal takes no keys from Orca just now")
	}
	return err
}

// Focus shows the pane in Orca's window.
func (t Terminal) Focus(ctx context.Context) error {
	_, err := call[struct{}](ctx, t.app, "terminal.focus", params{"terminal": t.handle, "navigation": "host"})
	return err
}
