package eval

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

// thenOffer completes the argument that follows an episode's id.
func thenOffer[T ~string](cmd *cobra.Command, values ...T) *cobra.Command {
	episodes := cmd.ValidArgsFunction
	cmd.ValidArgsFunction = func(cmd *cobra.Command, args []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
		if len(args) != 1 {
			return episodes(cmd, args, typed)
		}
		for _, value := range values {
			offers = append(offers, string(value))
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
	return cmd
}

func newLabel(env *cli.Env) *cobra.Command {
	o := &options{Env: env}
	var note string
	cmd := &cobra.Command{
		Use:        "label ID up|down|clear",
		SuggestFor: []string{"vibe"},
		Short:      "Give an episode your thumbs up or down",
		Long: `Give your own verdict, which outranks the evidence and the judge: up scores 1,
and down 0. approve, reject and neutral stand for up, down and clear.`,
		Example: `  deckctl eval label ID down --note "It deleted the test"`,
	}
	cmd.Flags().StringVar(&note, "note", "", "keep this `TEXT` with the label")
	return thenOffer(o.finish(cmd, func(ctx context.Context, args []string) error {
		label, valid := map[string]deck.Label{
			"up": deck.ThumbsUp, "down": deck.ThumbsDown, "clear": deck.NoLabel,
			"approve": deck.ThumbsUp, "reject": deck.ThumbsDown, "neutral": deck.NoLabel,
		}[args[1]]
		switch {
		case !valid:
			return cli.Usagef("%q is no label; use up, down or clear", args[1])
		case label == deck.NoLabel && note != "":
			return cli.Usagef("--note needs up or down, since %s takes the label and its note away", args[1])
		}
		episode, err := cli.Call(ctx, env, ops.LabelEpisode, ops.EpisodeLabel{EpisodeRef: ops.EpisodeRef{ID: args[0]}, Label: label, Note: note})
		return o.report(&episode, err, "Score", verdict(&episode))
	}, "ID", "the label"), "up", "down", "clear")
}

func newTag(env *cli.Env) *cobra.Command {
	const auto deck.Category = "auto"
	o := &options{Env: env}
	allowed := append(auto.Values(), auto)
	return thenOffer(o.finish(&cobra.Command{
		Use:   "tag ID CATEGORY",
		Short: "Choose an episode's category",
		Long:  env.Out.Wrap("Choose one of "+cli.Join(auto.Values(), ", ")+". With auto, deckd chooses again.", 0),
	}, func(ctx context.Context, args []string) error {
		category := deck.Category(args[1])
		if !slices.Contains(allowed, category) {
			return cli.Usagef("%q is no category; use one of %s", category, cli.Join(allowed, ", "))
		}
		if category == auto {
			category = ""
		}
		episode, err := cli.Call(ctx, env, ops.TagEpisode, ops.EpisodeTag{EpisodeRef: ops.EpisodeRef{ID: args[0]}, Category: category})
		return o.report(&episode, err, "Category", screen.Plain.Of(string(episode.Category)))
	}, "ID", "CATEGORY"), allowed...)
}

// report names the episode too, since a session's id may have stood for it.
func (o *options) report(e *deck.Episode, failure error, field string, value screen.Styled) error {
	switch {
	case failure != nil:
		return failure
	case o.json:
		return o.Out.JSON(e)
	}
	o.field("Episode", screen.Plain.Of(e.ID+": "+title(e)))
	o.field(field, value)
	return nil
}

func newReclassify(env *cli.Env) *cobra.Command {
	o := &options{Env: env}
	return o.finish(&cobra.Command{
		Use:   "reclassify",
		Short: "Read every episode again",
		Long:  "Read every episode again whose record is still there. Your labels and categories\nstay, and so do the judge's verdicts.",
	}, func(ctx context.Context, _ []string) error {
		done, err := cli.Call(ctx, env, ops.Reclassify, ops.None{})
		switch {
		case err != nil:
			return err
		case o.json:
			return o.Out.JSON(done)
		}
		o.Out.Printf("Read %s again; %d changed.\n", deck.Count(done.Episodes, "episode"), done.Changed)
		return nil
	})
}
