package cli

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/drivers/agent/registry"
	"deckd/drivers/git"
)

// AgentFlag adds --agent.
func AgentFlag(cmd *cobra.Command, value *string) {
	names := make([]string, len(registry.All))
	for i, kind := range registry.All {
		names[i] = kind.Name
	}
	ChoiceFlag(cmd, value, "agent", names, "only this agent")
}

// ProjectFlag adds --project, which turns a folder into its project's path.
func ProjectFlag(cmd *cobra.Command, path *string) {
	textFlag(cmd, "project", "only the project that holds the folder `DIR`", func(dir string) (err error) {
		*path, err = ProjectOf(dir)
		return err
	})
	_ = cmd.MarkFlagDirname("project") // The flag exists.
}

// ProjectOf returns the path of the project that holds a folder.
func ProjectOf(dir string) (string, error) {
	path, err := filepath.Abs(dir)
	// Agents record their folder without links. One that is gone can only be meant as it is written.
	if resolved, gone := filepath.EvalSymlinks(path); err == nil && gone == nil {
		path = git.Project(resolved)
	}
	return path, err
}

// TextFlag adds a flag that may not be blank: a script's unset variable must not widen a selection.
func TextFlag(cmd *cobra.Command, value *string, name, usage string) {
	textFlag(cmd, name, usage, func(text string) error {
		*value = text
		return nil
	})
}

func textFlag(cmd *cobra.Command, name, usage string, store func(string) error) {
	name, short, _ := strings.Cut(name, " -")
	cmd.Flags().FuncP(name, short, usage, func(text string) error {
		if strings.TrimSpace(text) == "" {
			return errors.New("it is empty")
		}
		return store(text)
	})
}

// BadValue makes deckd's refusal of a flag's value a mistake in the command line.
func BadValue(err error) error {
	if deck.CodeOf(err) == deck.Invalid {
		return UsageError{err}
	}
	return err
}
