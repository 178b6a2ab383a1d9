package sessions

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type sendOptions struct {
	*cli.Env
	steer, wait, json bool
	timeout           time.Duration
}

// NewSend makes `send`.
func NewSend(env *cli.Env) *cobra.Command {
	o := sendOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "send SESSION [TEXT...]",
		Short: "Send a session a prompt, or queue it",
		Long: `Send a session a prompt by the best route that its agent has. While the session works or
waits for an answer, the message is queued for the end of the turn.

The output starts with "delivered" once the agent has confirmed the message, and otherwise with
"queued". Without TEXT, or with -, the text is read from standard input. Put -- before text that
starts with a dash.`,
		Example: `  deckctl send 3f2a "Now run the tests"
  deckctl send 3f2a --steer "Leave the migrations alone"
  git diff | deckctl send 3f2a --wait --timeout 10m`,
		Args:              cli.Args("SESSION", "..."),
		ValidArgsFunction: cli.CompleteSessions(env),
		RunE: func(cmd *cobra.Command, args []string) error {
			if o.timeout < 0 || o.timeout > 0 && !o.wait {
				return cli.Usagef("--timeout takes a positive time, and goes with --wait")
			}
			text, err := o.Message(args[1:])
			if err != nil {
				return err
			}
			return o.run(cmd.Context(), args[0], text)
		},
	}
	cmd.Flags().BoolVar(&o.steer, "steer", false, "put it into the running turn instead of waiting for its end")
	cmd.Flags().BoolVar(&o.wait, "wait", false, "return only when the message has left the queue")
	cmd.Flags().DurationVar(&o.timeout, "timeout", 0, "with --wait: fail after this long, and leave the message queued")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *sendOptions) run(ctx context.Context, ref, text string) (err error) {
	var tracker *tracker
	if o.wait {
		giveUp := awayLimit
		if o.timeout > 0 {
			giveUp = 0
		}
		if tracker, err = track(ctx, o.Env, ref, giveUp); err != nil {
			return err
		}
		defer tracker.Close()
		ref = tracker.session.ID
	}
	message, err := cli.Call(ctx, o.Env, ops.SendMessage, ops.NewMessage{SessionRef: ops.SessionRef{ID: ref}, Text: text, Steer: o.steer})
	if err != nil {
		return err
	}
	if o.wait && !message.Status.Settled() {
		if err := o.awaitSettled(ctx, tracker, &message); err != nil {
			return errors.Join(o.print(message), err)
		}
	}
	if err := o.print(message); err != nil {
		return err
	}
	if message.Status.Settled() && message.Status != deck.MessageDelivered {
		return fmt.Errorf("message %s is %s", message.ID, message.Status)
	}
	return nil
}

// awaitSettled reads the message again whenever its session changes, as the length of its queue does then.
func (o *sendOptions) awaitSettled(ctx context.Context, tracker *tracker, message *deck.Message) (err error) {
	session := tracker.session.ID
	if o.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, o.timeout)
		defer cancel()
		defer func() {
			if err != nil && ctx.Err() != nil {
				err = fmt.Errorf("timed out after %s; take the message back with `deckctl cancel %s %s`", o.timeout, session, message.ID)
			}
		}()
	}
	for {
		detail, err := cli.Call(ctx, o.Env, ops.GetSession, ops.SessionRef{ID: session})
		// A restart is no failure: the snapshot that follows it brings us here again.
		if refusal, refused := errors.AsType[*deck.Error](err); refused && refusal.Code != deck.Unavailable {
			return err
		}
		if err == nil {
			i := slices.IndexFunc(detail.Messages, func(m deck.Message) bool { return m.ID == message.ID })
			if i < 0 {
				return fmt.Errorf("message %s has left the queue with many others; see `deckctl log %s`", message.ID, session)
			}
			if *message = detail.Messages[i]; message.Status.Settled() {
				return nil
			}
		}
		if err := tracker.next(ctx); err != nil {
			return err
		}
	}
}

func (o *sendOptions) print(message deck.Message) error {
	if o.json {
		return o.Out.JSON(message)
	}
	status, detail := SendOutcome(message)
	o.Out.Printf("%s %s\n", status, screen.Line(cli.JoinSet(" ", message.ID, detail)))
	return nil
}

// SendOutcome says how far a message has come. Until its agent confirms it, it counts as queued.
func SendOutcome(message deck.Message) (status screen.Styled, detail string) {
	if message.Status == deck.MessageSending {
		message.Status, message.Reason = deck.MessageQueued, "the agent has yet to confirm it"
	}
	return styledStatus(message), progress(message)
}
