package supervisors

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"deckd/actors/catalog"
	"deckd/actors/chat"
	"deckd/actors/deck"
	"deckd/actors/macro"
	"deckd/actors/projects"
	"deckd/api/server"
	"deckd/drivers/command"
)

// wireWorkspace adds what surrounds a chat: the list with its tags, the projects, and macros.
func (d *daemon) wireWorkspace() {
	home, _ := os.UserHomeDir() // Without one, ~ names nothing.
	known := &projects.Projects{
		Roots: d.settings.Projects.Roots, Shared: d.settings.Projects.Index, Home: home, Store: d.store, Past: d.ledger, Changed: d.board.Changed,
	}
	list := &catalog.Catalog{Board: d.board, Ledger: d.ledger, Store: d.store, Resolve: func(ctx context.Context, name string) (string, error) {
		record, err := d.chats.Record(ctx, name)
		return record.Session, err
	}}
	macros := &macro.Macros{
		Store: d.store, Changed: d.board.Changed, Shell: command.Shell{Env: os.Environ(), Logs: filepath.Dir(d.settings.Paths.Log())},
		PrepareRestart: func(ctx context.Context) (func(), error) { return d.PrepareRestart(ctx, false) },
	}
	d.api.Workspace = server.Workspace{Catalog: list, Projects: known, Macros: macros, Restarter: d}
	d.tree.layer("macros").add("runs", nil, macros.Serve)

	d.chats.Inherit = list.Inherit
	if known.Shared {
		d.chats.Instructions = func(ctx context.Context, _ chat.Record) string {
			index, err := known.Index(ctx)
			if err != nil {
				d.log.Warn("a chat starts without the whole index of projects", "error", err)
			}
			return index.Text
		}
	}
	used := d.chats.Choices
	d.chats.Choices = func(ctx context.Context) (deck.ChatOptions, error) {
		options, err := used(ctx)
		for _, project := range known.List() {
			if !slices.Contains(options.Folders, project.Path) {
				options.Folders = append(options.Folders, project.Path)
			}
		}
		return options, err
	}
}
