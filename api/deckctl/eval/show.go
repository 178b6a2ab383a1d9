package eval

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type showOptions struct {
	options
	all   bool
	turns []int
}

func newShow(env *cli.Env) *cobra.Command {
	o := &showOptions{options: options{Env: env}}
	cmd := &cobra.Command{
		Use:        "show ID",
		SuggestFor: []string{"run"},
		Short:      "Show an episode's evidence, the judge's checks and its turns",
		Example: `  deckctl eval show ID
  deckctl eval show ID --turn 3,4`,
	}
	cmd.Flags().BoolVarP(&o.all, "all", "a", false, "print every turn with its calls, and the earlier verdicts")
	cmd.Flags().IntSliceVarP(&o.turns, "turn", "t", nil, "print only the turns with these `NUMBERS`, with their calls")
	o.finish(cmd, o.run, "ID")
	cmd.MarkFlagsMutuallyExclusive("turn", "json")
	return cmd
}

func (o *showOptions) run(ctx context.Context, args []string) error {
	episode, err := cli.Call(ctx, o.Env, ops.GetEpisode, ops.EpisodeRef{ID: args[0]})
	switch {
	case err != nil:
		return err
	case o.json:
		return o.Out.JSON(episode)
	case len(o.turns) > 0:
		return o.printChosenTurns(&episode)
	}
	o.printGrounds(&episode)
	o.printTurns(&episode)
	return nil
}

func newJudge(env *cli.Env) *cobra.Command {
	o := &showOptions{options: options{Env: env}}
	return o.finish(&cobra.Command{
		Use:   "judge ID",
		Short: "Judge one episode now",
		Long:  "Weigh an episode's evidence anew and, if config.toml has a [judge], have that\nmodel judge it now.",
	}, func(ctx context.Context, args []string) error {
		episode, err := cli.Call(ctx, env, ops.JudgeEpisode, ops.EpisodeRef{ID: args[0]})
		switch {
		case err != nil:
			return err
		case o.json:
			return o.Out.JSON(episode)
		}
		o.printGrounds(&episode)
		if len(episode.Judgments) == 0 && episode.Declined == "" {
			o.Out.Printf("\n")
			o.say("This rests on the evidence alone. To add a model's verdict, set up [judge] in config.toml; see docs/judges.md.")
		}
		return nil
	}, "ID")
}

func (o *showOptions) printGrounds(e *deck.EpisodeDetail) {
	o.printFields(e)
	if e.Declined != "" && len(e.Clues)+len(e.Judgments) == 0 {
		return
	}
	o.heading("Evidence", "")
	if len(e.Clues) == 0 {
		o.Out.Printf("  %s\n", screen.Dim.Of("Nothing in its record speaks for or against it."))
	}
	for _, clue := range e.Clues {
		sign := screen.Dim.Of("  ·")
		if clue.Weight > 0 {
			sign = screen.Green.Of("  +")
		} else if clue.Weight < 0 {
			sign = screen.Red.Of("  -")
		}
		o.item(sign, 4, screen.Plain.Of(cli.JoinSet(" ", clue.Text, citing(clue.Turns))))
	}
	for i := len(e.Judgments) - 1; i >= 0 && (o.all || i == len(e.Judgments)-1); i-- {
		o.printJudgment(&e.Judgments[i], &e.Episode)
	}
}

func (o *showOptions) printFields(e *deck.EpisodeDetail) {
	o.Out.Field("Episode", screen.Bold.Of(e.ID))
	o.field("Title", screen.Plain.Of(title(&e.Episode)))
	if e.Relayed {
		o.field("Machine", screen.Plain.Of(e.Machine))
	}
	o.field("Score", verdict(&e.Episode))
	o.field("Declined", screen.Plain.Of(e.Declined))
	o.field("Parked", screen.Yellow.Of(e.Parked))
	category := string(e.Category)
	if e.Tagged {
		category += " (chosen by you)"
	}
	ending := map[deck.Boundary]string{
		deck.StillOpen: "still open", deck.AtIdleGap: "ended by a rest", deck.AtClear: "ended by /clear",
		deck.AtSessionEnd: "ended with its session", deck.AtTaskEnd: "ended with its task",
	}[e.Boundary]
	for _, field := range [][2]string{
		{"Note", e.Note},
		{"Category", category},
		{"Agent", e.Agent},
		{"Model", cmp.Or(e.Model, unknown)},
		{"Project", e.Project},
		{"Session", e.Session},
		{"Task", e.Task},
		{"Work", fmt.Sprintf("%s and %s in %s", deck.Count(e.Turns, "turn"), deck.Count(e.Calls, "call"), span(e.Seconds))},
		{"Cost", known(e.CostUSD, screen.Dollars)},
		{"Started", e.StartedAt.Local().Format(time.DateTime) + ", " + ending},
	} {
		o.field(field[0], screen.Plain.Of(field[1]))
	}
}

func (o *showOptions) printJudgment(j *deck.Judgment, e *deck.Episode) {
	about := fmt.Sprintf("%s by %s, %s rubric %d, %s", banded(j.Score), j.Judge, j.Category, j.RubricVersion, o.Ago(j.At))
	if j.Turns < e.Turns {
		about += fmt.Sprintf("; it saw %d of the %d turns", j.Turns, e.Turns)
	}
	if j.Condensed {
		about += "; it saw the middle in short"
	}
	if e.JudgeScore == nil {
		about += "; it no longer counts, since the episode has changed"
	}
	o.heading("Judge", about)
	o.item(screen.Styled{}, 2, screen.Plain.Of(j.Summary))
	const lead = 10
	for _, check := range j.Checks {
		answer := map[string]screen.Styled{"yes": screen.Green.Of("  yes"), "partly": screen.Yellow.Of("  partly"), "no": screen.Red.Of("  no")}[check.Answer]
		o.item(cmp.Or(answer, screen.Dim.Of("  n/a")), lead, screen.Plain.Of(cmp.Or(check.Question, check.ID)))
		o.item(screen.Styled{}, lead, screen.Dim.Of(cli.JoinSet(" ", check.Reason, citing(check.Turns))))
	}
}
