package eval

import (
	"cmp"
	"context"
	"io"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type exportOptions struct {
	options
	filter ops.EpisodeFilter
	count  uint
	output string
	force  bool
}

func newExport(env *cli.Env) *cobra.Command {
	o := &exportOptions{options: options{Env: env}}
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write episodes with their evidence and verdicts as one JSON array",
		Long: `Write episodes with their evidence, verdicts and labels as one JSON array, the
latest first. Their turns are left out, but titles and evidence quote them.`,
		Example: `  deckctl eval export --since 30d -o episodes.json`,
	}
	filterFlags(cmd, &o.filter)
	cmd.Flags().UintVarP(&o.count, "limit", "n", 0, "write at most `N` (default all)")
	cli.TextFlag(cmd, &o.output, "output -o", "write to this `FILE`, which only you can read")
	_ = cmd.MarkFlagFilename("output") // The flag exists.
	cmd.Flags().BoolVar(&o.force, "force", false, "overwrite the file")
	return o.finish(cmd, func(ctx context.Context, _ []string) error {
		if err := checkLimit(cmd, o.count); err != nil {
			return err
		}
		if o.output != "" && o.output != "-" {
			return o.save(ctx)
		}
		_, err := o.write(ctx, o.Out)
		return err
	})
}

// write prints nothing until it has every page, so that a failure leaves no half of an array.
func (o *exportOptions) write(ctx context.Context, out *screen.Printer) (count int, err error) {
	episodes, err := latest(ctx, o.Env, ops.ExportEpisodes, o.filter, o.count, func(e deck.EpisodeDetail) string { return e.ID })
	if err != nil {
		return 0, err
	}
	return len(episodes), cmp.Or(screen.List(out, episodes), out.Flush())
}

func (o *exportOptions) save(ctx context.Context) error {
	target, err := o.NewTarget(o.output, o.force)
	if err != nil {
		return err
	}
	var count int
	_, err = target.Save(ctx, func(ctx context.Context, file io.Writer) (err error) {
		count, err = o.write(ctx, screen.New(file))
		return err
	})
	switch {
	case err != nil:
		return err
	case o.json:
		return o.Out.JSON(map[string]any{"path": target.Path, "episodes": count})
	}
	o.Out.Printf("Wrote %s to %s.\n", deck.Count(count, "episode"), screen.Line(target.Path))
	return nil
}
