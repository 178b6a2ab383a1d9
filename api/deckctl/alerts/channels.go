package alerts

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
	"deckd/config/textfile"
)

const noChannels = "No channels. Add one with `deckctl alerts add`, or turn notifications on in the page."

func newList(o *options) *cobra.Command {
	return &cobra.Command{Use: "ls", Short: "List the channels", Args: cli.Args(), RunE: func(cmd *cobra.Command, _ []string) error {
		channels, err := cli.Call(cmd.Context(), o.Env, ops.ListChannels, ops.None{})
		if err != nil {
			return err
		}
		if o.json {
			return screen.List(o.Out, channels)
		}
		o.printChannels(channels)
		return nil
	}}
}

func (o *options) printChannels(channels []deck.Channel) {
	if len(channels) == 0 {
		o.Note(noChannels)
		return
	}
	rows := make([][]screen.Styled, len(channels))
	for i, c := range channels {
		last, gets := screen.Dim.Of("nothing yet"), cmp.Or(cli.Join(c.Only, ","), "all")
		if c.Failing() {
			last = screen.Red.Of("failed " + o.Ago(c.FailedAt))
		} else if !c.SentAt.IsZero() {
			last = screen.Green.Of("sent " + o.Ago(c.SentAt))
		}
		switch {
		case c.Kind == deck.DesktopChannel:
			gets += " at the keyboard"
		case !c.Always:
			gets += " when away"
		}
		rows[i] = []screen.Styled{{Text: c.Name}, {Text: string(c.Kind)}, last, {Text: gets}, screen.Dim.Of(c.Target)}
	}
	o.Out.Table([]screen.Column{{Header: "CHANNEL"}, {Header: "KIND"}, {Header: "LAST"}, {Header: "GETS", Drop: 1}, {Header: "TARGET", Min: 16}}, rows)
	for _, c := range channels {
		if c.LastError != "" {
			o.Out.Printf("%s failed %s: %s\n", c.Name, o.Ago(c.FailedAt), c.LastError)
		}
	}
}

type addOptions struct {
	*options
	asked     deck.NewChannel
	tokenFile string
}

func newAdd(shared *options) *cobra.Command {
	o := &addOptions{options: shared}
	cmd := &cobra.Command{
		Use:   "add ntfy|webhook URL",
		Short: "Send alerts to an ntfy topic or a webhook",
		Long:  "Send alerts to an ntfy topic or a webhook. The URL is a secret: give - to read it from stdin, which keeps it out of the shell's history.",
		Example: `  deckctl alerts add ntfy https://ntfy.sh/a-long-random-topic
  deckctl alerts add webhook - --name chat --only needs_you,failed --always < url.txt`,
		Args:              cli.Args("KIND", "URL"),
		ValidArgsFunction: cobra.FixedCompletions([]string{"ntfy", "webhook"}, cobra.ShellCompDirectiveNoFileComp),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0], args[1]) },
	}
	cli.TextFlag(cmd, &o.asked.Name, "name", "call the channel `NAME`")
	cli.TextFlag(cmd, &o.tokenFile, "token-file", "send the bearer token in this `FILE`")
	_ = cmd.MarkFlagFilename("token-file")
	kinds := deck.AlertKind("").Values()
	cli.ChoicesFlag(cmd, &o.asked.Only, "only", kinds[:len(kinds)-1], "send only these")
	cmd.Flags().BoolVar(&o.asked.Always, "always", false, "send alerts while you are at the keyboard too")
	return cmd
}

func (o *addOptions) run(ctx context.Context, kind, url string) (err error) {
	if o.asked.Kind, o.asked.URL = deck.ChannelKind(kind), url; url == "-" {
		if o.asked.URL, err = secret(textfile.Read("standard input", o.In, textfile.SecretLimit)); err != nil {
			return err
		}
	}
	if o.tokenFile != "" {
		if o.asked.Token, err = secret(textfile.ReadFile("it", o.tokenFile, textfile.SecretLimit)); err != nil {
			return fmt.Errorf("%s: %w", o.tokenFile, err)
		}
	}
	added, err := cli.Call(ctx, o.Env, ops.AddChannel, o.asked)
	if err != nil {
		return cli.BadValue(err)
	}
	if o.json {
		return o.Out.JSON(added)
	}
	o.Out.Printf("Added %s (%s). Try it with `deckctl alerts test %s`.\n", added.Name, added.Target, added.Name)
	if added.Secret != "" {
		o.Out.Printf("Its signing secret, which is shown only this once: %s\n", added.Secret)
	}
	return nil
}

func secret(text string, err error) (string, error) {
	if text = strings.TrimSpace(text); err == nil && text == "" {
		err = cli.Usagef("there is nothing to read")
	}
	return text, err
}

func (o *options) completeChannel() cobra.CompletionFunc {
	return cli.Complete(o.Env, ops.ListChannels, func(c deck.Channel) (string, string) { return c.Name, c.Target })
}

func newRemove(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "rm CHANNEL", Short: "Stop sending alerts to a channel", Args: cli.Args("CHANNEL"), ValidArgsFunction: o.completeChannel(),
		RunE: func(cmd *cobra.Command, args []string) error {
			removed, err := cli.Call(cmd.Context(), o.Env, ops.RemoveChannel, ops.ChannelRef{ID: args[0]})
			return o.report(err, removed, "Removed %s.\n", removed.Name)
		},
	}
}

// report prints a command's result, as JSON or in words.
func (o *options) report(err error, result any, format string, args ...any) error {
	switch {
	case err != nil:
		return err
	case o.json:
		return o.Out.JSON(result)
	}
	o.Out.Printf(format, args...)
	return nil
}

func newTest(o *options) *cobra.Command {
	return &cobra.Command{
		Use: "test [CHANNEL]", Short: "Send a test alert to one channel, or to all", Args: cobra.MaximumNArgs(1), ValidArgsFunction: o.completeChannel(),
		RunE: func(cmd *cobra.Command, args []string) error { return o.test(cmd.Context(), args) },
	}
}

func (o *options) test(ctx context.Context, names []string) (failure error) {
	if len(names) == 0 {
		channels, err := cli.Call(ctx, o.Env, ops.ListChannels, ops.None{})
		if err != nil {
			return err
		}
		for _, channel := range channels {
			names = append(names, channel.ID)
		}
	}
	if len(names) == 0 {
		o.Note(noChannels)
		return cli.ErrReported
	}
	var reached []deck.Channel
	for _, name := range names {
		channel, err := cli.Call(ctx, o.Env, ops.TestChannel, ops.ChannelRef{ID: name})
		if err != nil {
			o.Note("deckctl: %s", err)
			failure = cli.ErrReported
		} else if reached = append(reached, channel); !o.json {
			o.Out.Printf("Sent a test to %s.\n", channel.Name)
		}
	}
	if o.json {
		return cmp.Or(screen.List(o.Out, reached), failure)
	}
	return failure
}
