package sessions

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/mattn/go-runewidth"
	"github.com/spf13/cobra"

	"deckd/api/client"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
)

type watchOptions struct {
	*cli.Env
	passive, json bool

	narrator Narrator
}

// NewWatch makes `watch`.
func NewWatch(env *cli.Env) *cobra.Command {
	o := watchOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "watch",
		Short: "Print changes and requests as they happen",
		Long: `Print a line for each change and each request, until interrupted.

It counts as a person watching: deckd then also holds, for a short while, the requests that keep an
agent's own dialog from opening. --json prints the stream, one message a line.`,
		Example: `  deckctl watch
  deckctl watch --json --passive | jq 'select(.type == "request")'`,
		Args: cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context()) },
	}
	cmd.Flags().BoolVar(&o.passive, "passive", false, "do not count as a person watching")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *watchOptions) run(ctx context.Context) error {
	follower := cli.Follower{Env: o.Env, Passive: o.passive}
	defer follower.Close()
	for {
		message, err := follower.Next(ctx)
		if err != nil {
			return err
		}
		if o.json {
			err = o.Out.JSONLine(message.Raw)
		} else {
			err = o.print(message)
		}
		if err != nil {
			return err
		}
		if err := o.Flush(); err != nil {
			return err
		}
	}
}

func (o *watchOptions) print(message client.Message) error {
	first := o.narrator.Sessions == nil
	changes, err := o.narrator.Tell(message)
	if first && len(o.narrator.Sessions) == 0 {
		o.Note("No sessions yet. Watching; press Ctrl-C to leave.")
	}
	for _, change := range changes {
		o.printChange(change)
	}
	return err
}

func (o *watchOptions) printChange(change Change) {
	id, project := change.Session.ID, screen.Line(change.Session.Project)
	if o.Out.Terminal() {
		id = cli.ShortID(id, maps.Keys(o.narrator.Sessions))
		project = runewidth.FillRight(runewidth.Truncate(project, 12, "…"), 12)
	}
	if change.Session.Relayed {
		project = "[" + screen.Line(change.Session.Machine) + "] " + project
	}
	head := fmt.Sprintf("%-8s  %s", id, project)
	label := change.Label.Style.Of(fmt.Sprintf("%-8s", change.Label.Text))
	text := o.Out.Fit(cli.JoinSet(" ", change.Request.ID, change.Text), runewidth.StringWidth(head)+len(label.Text)+14)
	o.Out.Printf("%s  %s  %s  %s\n", screen.Dim.Of(o.Now().Format(time.TimeOnly)), head, label, text)
}
