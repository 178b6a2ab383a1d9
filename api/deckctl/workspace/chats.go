// Package workspace holds the commands around chats: their list, tags and folders, macros and dev servers.
package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type options struct {
	*cli.Env
	json bool
}

// command gives a command its --json and its run function.
func (o *options) command(cmd *cobra.Command, run func(ctx context.Context, args []string) error) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) }
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

// list prints a listing as JSON, as a table, or as a note that it is empty.
func list[T any](o *options, items []T, none string, columns []screen.Column, cells func(T) []string) error {
	if done, err := cli.Listed(o.Env, o.json, items, nil, none); done {
		return err
	}
	rows := make([][]screen.Styled, len(items))
	for i, item := range items {
		for _, cell := range cells(item) {
			rows[i] = append(rows[i], screen.Plain.Of(cell))
		}
	}
	o.Out.Table(columns, rows)
	return nil
}

// report prints what a command has made, as JSON or as a sentence.
func (o *options) report(made any, sentence string, err error) error {
	switch {
	case err != nil:
		return cli.BadValue(err)
	case o.json:
		return o.Out.JSON(made)
	}
	o.Out.Printf("%s\n", screen.Line(sentence))
	return nil
}

// folder spells a path as agents record it, without links. One that is gone stays as it is written.
func folder(path string) string {
	path, _ = filepath.Abs(path) // deckd refuses what is not absolute.
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// NewChats makes `chats`.
func NewChats(env *cli.Env) *cobra.Command {
	o, filter := &options{Env: env}, ops.ChatFilter{Wait: true}
	cmd := o.command(&cobra.Command{
		Use:     "chats [WORDS...]",
		Short:   "List conversations with their state and tags",
		Example: "  deckctl chats --tag release\n  deckctl chats --project . retry storm",
	}, func(ctx context.Context, words []string) error {
		if filter.Words = strings.Join(words, " "); filter.Limit < 1 {
			return cli.Usagef("-n must be at least 1")
		}
		found, err := cli.Call(ctx, env, ops.ListChats, filter)
		if err != nil {
			return cli.BadValue(err)
		}
		return list(o, found.Chats, "No conversation matches.", []screen.Column{
			{Header: "ID"}, {Header: "AGE"}, {Header: "STATE", Drop: 2}, {Header: "AGENT", Drop: 3}, {Header: "PROJECT", Min: 8, Drop: 1}, {Header: "TAGS", Min: 8}, {Header: "TITLE", Min: 16},
		}, func(c deck.ListedChat) []string {
			return []string{c.ID, screen.Span(o.Now().Sub(c.UpdatedAt)), string(c.State), c.Agent, cli.ProjectName(c.Project), strings.Join(c.Tags, ", "), c.Title}
		})
	})
	cli.TextFlag(cmd, &filter.Tag, "tag", "only those with this `TAG`")
	cli.AgentFlag(cmd, &filter.Agent)
	cli.ProjectFlag(cmd, &filter.Project)
	cmd.Flags().IntVarP(&filter.Limit, "limit", "n", 20, "list at most `N` conversations, up to 1000")
	return cmd
}

// NewTag makes `tag`.
func NewTag(env *cli.Env) *cobra.Command {
	o, remove := &options{Env: env}, false
	cmd := o.command(&cobra.Command{
		Use:     "tag SESSION TAG...",
		Short:   "Add tags to any conversation, or remove them",
		Example: "  deckctl tag \"Fix login\" auth urgent\n  deckctl tag \"Fix login\" --remove urgent",
		Args:    cli.Args("SESSION", "TAG", "..."),
	}, func(ctx context.Context, args []string) error {
		change := ops.TagChange{SessionRef: ops.SessionRef{ID: args[0]}, Add: args[1:]}
		if remove {
			change.Add, change.Remove = nil, change.Add
		}
		tagged, err := cli.Call(ctx, env, ops.TagChat, change)
		if len(tagged.Tags) == 0 {
			return o.report(tagged, tagged.ID+" has no tags.", err)
		}
		return o.report(tagged, tagged.ID+" is tagged "+strings.Join(tagged.Tags, ", ")+".", err)
	})
	cmd.Flags().BoolVar(&remove, "remove", false, "take the tags off")
	return cmd
}

// NewFolders makes `folders`.
func NewFolders(env *cli.Env) *cobra.Command {
	o, remove := &options{Env: env}, false
	cmd := o.command(&cobra.Command{
		Use:     "folders SESSION [DIR...]",
		Short:   "List, add or remove the folders in which a chat may work besides its own",
		Example: "  deckctl folders \"Fix login\" ../billing\n  deckctl folders \"Fix login\" --remove ../billing",
		Args:    cli.Args("SESSION", "..."),
	}, func(ctx context.Context, args []string) error {
		chat, err := cli.Call(ctx, env, ops.GetChat, ops.SessionRef{ID: args[0]})
		if err != nil {
			return err
		}
		folders := append([]string{}, chat.Settings.Folders...)
		for _, dir := range args[1:] {
			if folders = slices.DeleteFunc(folders, func(other string) bool { return other == folder(dir) }); !remove {
				folders = append(folders, folder(dir))
			}
		}
		if len(args) > 1 {
			chat, err = cli.Call(ctx, env, ops.SetChat, ops.ChatChange{SessionRef: ops.SessionRef{ID: chat.ID}, ChatChoices: ops.ChatChoices{Folders: &folders}})
		}
		if err != nil {
			return err
		}
		return list(o, chat.Settings.Folders, "It has only its own folder.", []screen.Column{{Header: "FOLDER"}}, func(dir string) []string { return []string{dir} })
	})
	cmd.Flags().BoolVar(&remove, "remove", false, "take the folders away")
	return cmd
}

// NewProjects makes `projects`.
func NewProjects(env *cli.Env) *cobra.Command {
	const none = "No projects. Set projects.roots in config.toml to the folders that hold yours."
	o, index := &options{Env: env}, false
	cmd := o.command(&cobra.Command{
		Use:     "projects",
		Short:   "List the projects in the project roots",
		Example: "  deckctl projects --index",
		Args:    cli.Args(),
	}, func(ctx context.Context, _ []string) error {
		if index {
			return o.printIndex(ctx, none)
		}
		projects, err := cli.Call(ctx, env, ops.ListProjects, ops.None{})
		if err != nil {
			return err
		}
		return list(o, projects, none, []screen.Column{{Header: "NAME"}, {Header: "PATH"}}, func(p deck.Project) []string { return []string{p.Name, p.Path} })
	})
	cmd.Flags().BoolVar(&index, "index", false, "print the index that goes to the provider once projects.index is on")
	return cmd
}

func (o *options) printIndex(ctx context.Context, none string) error {
	index, err := cli.Call(ctx, o.Env, ops.ProjectIndex, ops.None{})
	switch {
	case err != nil || o.json:
		return o.report(index, "", err)
	case index.Text == "":
		o.Note("%s", none)
	case !index.Sent:
		o.Note("projects.index is off, so no chat gets this.")
	}
	o.Out.Printf("%s", index.Text)
	return nil
}
