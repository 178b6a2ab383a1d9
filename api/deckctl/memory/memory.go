// Package memory has the commands for the lessons that workers are told.
package memory

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/terminals"
	"deckd/api/ops"
)

type options struct {
	*cli.Env
	json  bool
	limit uint
	tags  []string
	repo  string
}

// New makes `memory`.
func New(env *cli.Env) *cobra.Command {
	o := &options{Env: env}
	run := func(do func(context.Context, []string) error) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) (err error) {
			if o.limit == 0 {
				return cli.Usagef("--limit is at least 1")
			}
			if o.repo != "" {
				if o.repo, err = terminals.Folder(o.repo); err != nil {
					return err
				}
			}
			return do(cmd.Context(), args)
		}
	}
	cmd := &cobra.Command{
		Use:   "memory",
		Short: "Keep lessons for the workers of later tasks",
		Long:  "List the latest memories. A task's worker is told up to five that bear on its task.",
		Example: `  deckctl memory add "The checkout tests need STRIPE_KEY from .env.test" -t tests -r .
  deckctl memory search checkout tests
  deckctl memory rm 12`,
		Args: cli.NoSuchCommand,
		RunE: run(o.list),
	}
	list := &cobra.Command{Use: "ls", Short: "List the latest memories", Args: cli.Args(), RunE: run(o.list)}
	search := &cobra.Command{Use: "search WORD...", Short: "Find memories, the most relevant first", Args: cli.Args("WORD", "..."), RunE: run(o.search)}
	add := &cobra.Command{Use: "add TEXT...", Short: "Keep a memory; - reads it from standard input", Args: cli.Args("TEXT", "..."), RunE: run(o.add)}
	for _, each := range []*cobra.Command{cmd, list, search} {
		each.Flags().UintVarP(&o.limit, "limit", "n", 20, "at most `N`")
		o.scopeFlags(each, "only those with all of these `TAGS`", "only those that a task in the repository of `DIR` can get")
	}
	o.scopeFlags(add, "`TAGS` for what it is about, with commas between them", "it holds only for the repository of `DIR`")
	cmd.AddCommand(list, search, add, &cobra.Command{
		Use: "rm ID", Short: "Forget a memory", Args: cli.Args("ID"), RunE: run(o.remove),
		ValidArgsFunction: cli.Complete(env, ops.ListMemories, func(m deck.Memory) (string, string) { return m.ID, m.Text }),
	})
	for _, each := range append(cmd.Commands(), cmd) {
		cli.JSONFlag(each, &o.json)
	}
	return cmd
}

func (o *options) scopeFlags(cmd *cobra.Command, tagsUsage, repoUsage string) {
	cmd.Flags().StringSliceVarP(&o.tags, "tags", "t", nil, tagsUsage)
	cli.TextFlag(cmd, &o.repo, "repo -r", repoUsage)
	_ = cmd.MarkFlagDirname("repo") // The flag exists.
}

func (o *options) filter(limit int) ops.MemoryFilter {
	return ops.MemoryFilter{Tags: strings.Join(o.tags, ","), Repo: o.repo, Limit: limit}
}

func (o *options) list(ctx context.Context, _ []string) error {
	found, err := cli.Newest(o.limit, func(oldest deck.Memory, limit int) ([]deck.Memory, error) {
		return cli.Call(ctx, o.Env, ops.ListMemories, ops.MemoryPage{MemoryFilter: o.filter(limit), Before: oldest.ID})
	})
	return o.listed(found, err, "No memories. `deckctl memory add TEXT` keeps one.")
}

func (o *options) search(ctx context.Context, words []string) error {
	query := ops.MemorySearch{Query: strings.Join(words, " "), MemoryFilter: o.filter(int(min(o.limit, ops.MaxPage)))}
	found, err := cli.Call(ctx, o.Env, ops.SearchMemories, query)
	return o.listed(found, err, "No memory has any of those words.")
}

func (o *options) listed(found []deck.Memory, failure error, none string) error {
	done, err := cli.Listed(o.Env, o.json, found, failure, none)
	if !done {
		o.print(found)
	}
	return err
}

// print shows each text whole, which a table would cut.
func (o *options) print(memories []deck.Memory) {
	for _, m := range memories {
		tags := slices.Clone(m.Tags)
		for i := range tags {
			tags[i] = "#" + tags[i]
		}
		about := cli.JoinSet("  ", o.Ago(m.CreatedAt), "by "+m.By, cli.ProjectName(m.Repo), strings.Join(tags, " "))
		o.Out.Printf("%s  %s\n", screen.Bold.Of(m.ID), screen.Dim.Of(screen.Line(about)))
		o.Out.Quote(m.Text, nil)
	}
}

func (o *options) add(ctx context.Context, words []string) error {
	text, err := o.Message(words)
	if err != nil {
		return err
	}
	added, err := cli.Call(ctx, o.Env, ops.AddMemory, deck.NewMemory{Text: text, Tags: o.tags, Repo: o.repo})
	switch {
	case err != nil:
		return err
	case o.json:
		return o.Out.JSON(added)
	case added.Known:
		o.Out.Printf("That is memory %s already.\n", added.ID)
	case added.Repo == "":
		o.Out.Printf("Added memory %s, for every repository.\n", added.ID)
	default:
		o.Out.Printf("Added memory %s, for %s.\n", added.ID, screen.Line(added.Repo))
	}
	if len(added.Similar) > 0 {
		o.Out.Printf("\nIt is much like these; `deckctl memory rm ID` forgets one.\n")
		o.print(added.Similar)
	}
	return nil
}

func (o *options) remove(ctx context.Context, args []string) error {
	removed, err := cli.Call(ctx, o.Env, ops.RemoveMemory, ops.MemoryRef{ID: args[0]})
	if err != nil {
		return err
	}
	if o.json {
		return o.Out.JSON(removed)
	}
	o.Out.Printf("Removed memory %s:\n", removed.ID)
	o.Out.Quote(removed.Text, nil)
	return nil
}
