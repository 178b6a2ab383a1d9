package requests

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type decideOptions struct {
	*cli.Env
	answer deck.Answer
	json   bool
}

// NewApprove makes `approve`.
func NewApprove(env *cli.Env) *cobra.Command {
	o := &decideOptions{Env: env, answer: deck.Answer{Decision: deck.Allow}}
	cmd := o.command(&cobra.Command{
		Use:     "approve ID",
		Aliases: []string{"allow"},
		Short:   "Allow a tool call, accept a plan or say yes to a dialog",
		Example: `  deckctl approve r7k2
  deckctl approve r7k2 --always
  deckctl approve r7k2 --command 'rm -r build/cache'`,
		ValidArgsFunction: complete(env, deck.PermissionRequest, deck.PlanRequest, deck.DialogRequest),
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			// Otherwise an unset variable would approve the command that was to be replaced.
			for flag, value := range map[string]string{"command": o.answer.Command, "grant": o.answer.Grant} {
				if cmd.Flags().Changed(flag) && strings.TrimSpace(value) == "" {
					return cli.Usagef("--%s is empty", flag)
				}
			}
			if o.answer.Always && o.answer.Grant+o.answer.Command != "" {
				return cli.Usagef("--always goes with neither --grant nor --command")
			}
			return nil
		},
	})
	cmd.Flags().BoolVar(&o.answer.Always, "always", false, "also allow exactly this action for the rest of the session")
	cmd.Flags().StringVar(&o.answer.Grant, "grant", "", "also give the wider permission `G` that the inbox lists")
	cmd.Flags().StringVar(&o.answer.Command, "command", "", "run the `EDITED` command instead")
	return cmd
}

// NewDeny makes `deny`.
func NewDeny(env *cli.Env) *cobra.Command {
	o := &decideOptions{Env: env, answer: deck.Answer{Decision: deck.Deny}}
	cmd := o.command(&cobra.Command{
		Use:               "deny ID",
		Short:             "Refuse a request; the agent goes on",
		Example:           `  deckctl deny r7k2 --reason "Use the staging database"`,
		ValidArgsFunction: complete(env, deck.RequestKind("").Values()...),
	})
	cmd.Flags().StringVar(&o.answer.Reason, "reason", "", "tell the agent why, in this `TEXT`")
	return cmd
}

// NewRelease makes `release`.
func NewRelease(env *cli.Env) *cobra.Command {
	o := &decideOptions{Env: env, answer: deck.Answer{Decision: deck.Release}}
	return o.command(&cobra.Command{
		Use:               "release ID",
		Short:             "Leave a request to the agent's own dialog; in a chat, end the turn",
		Example:           "  deckctl release r7k2",
		ValidArgsFunction: complete(env, deck.RequestKind("").Values()...),
	})
}

func (o *decideOptions) command(cmd *cobra.Command) *cobra.Command {
	cmd.Long = cmd.Short + ".\n\n" + refHelp
	cmd.Args = cli.Args("ID")
	cmd.RunE = func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), args[0]) }
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *decideOptions) run(ctx context.Context, ref string) error {
	request, err := resolve(ctx, o.Env, ref)
	if err != nil {
		return err
	}
	if request.Kind == deck.QuestionRequest && o.answer.Decision == deck.Allow {
		return fmt.Errorf("request %s is a question; use `deckctl answer %s`", request.ID, request.ID)
	}
	return o.send(ctx, request)
}

// confirm waits a moment for the agent to act on an answer that holds something back, since the terminal may have let it run.
func confirm(ctx context.Context, env *cli.Env, request deck.Request) deck.Request {
	const patience, every = 500 * time.Millisecond, 25 * time.Millisecond
	for waited := time.Duration(0); request.Status == deck.Sent && waited < patience; waited += every {
		time.Sleep(every)
		if now, err := cli.Call(ctx, env, ops.GetRequest, ops.RequestRef{ID: request.ID}); err == nil {
			request = now
		}
	}
	return request
}

// Deliver answers a request. The caution is for an answer that holds something back and may have come too late.
func Deliver(ctx context.Context, env *cli.Env, id string, answer deck.Answer) (sent deck.Request, caution string, err error) {
	sent, err = cli.Call(ctx, env, ops.AnswerRequest, ops.RequestAnswer{RequestRef: ops.RequestRef{ID: id}, Answer: answer})
	if err != nil || sent.Kind == deck.DialogRequest || answer.Decision != deck.Deny && answer.Command == "" {
		return sent, "", err
	}
	switch sent = confirm(ctx, env, sent); sent.Status {
	case deck.Superseded:
		err = sent.Settled()
	case deck.Sent, deck.Unconfirmed:
		caution = "Sent, but the agent has not confirmed it. If its terminal said yes first, the original call runs."
	}
	return sent, caution, err
}

// Outcome words an answer that was given.
func Outcome(request deck.Request, answer deck.Answer) (verb, summary string) {
	verb = "Allowed"
	switch option, chosen := answer.Chosen(request); {
	case chosen:
		verb, request.Summary = "Answered", request.Summary+" "+option.Label
	case answer.Decision == deck.Deny:
		verb = "Denied"
	case answer.Decision == deck.Release:
		verb = "Released"
	case answer.Always:
		verb = "Allowed, for this session,"
	case answer.Command != "":
		verb, request.Summary = "Allowed, as edited,", answer.Command
	case len(answer.Answers) > 0:
		var answers []string
		for _, choices := range answer.Answers {
			answers = append(answers, strings.Join(choices, ", "))
		}
		verb, request.Summary = "Answered", strings.Join(answers, "; ")
	}
	return verb, Summary(request)
}

func (o *decideOptions) send(ctx context.Context, request deck.Request) error {
	sent, caution, err := Deliver(ctx, o.Env, request.ID, o.answer)
	if err != nil {
		return err
	}
	if caution != "" && o.Err.Terminal() {
		o.Note("%s", caution)
	}
	if o.json {
		return o.Out.JSON(sent)
	}
	verb, summary := Outcome(request, o.answer)
	o.Out.Printf("%s %s  %s\n", verb, request.ID, summary)
	for _, grant := range request.Grants {
		if grant.ID == o.answer.Grant {
			o.Out.Printf("Granted: %s\n", screen.RevealLine(grant.Label))
		}
	}
	return nil
}
