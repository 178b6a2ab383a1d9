package sessions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/api/ops"
)

type logOptions struct {
	*cli.Env
	last         uint
	follow, json bool

	session ops.SessionRef
	day     string
}

// NewLog makes `log`.
func NewLog(env *cli.Env) *cobra.Command {
	o := logOptions{Env: env}
	cmd := &cobra.Command{
		Use:   "log SESSION",
		Short: "Print a session's events",
		Long: `Print a session's events, oldest first.

--json prints one array, or with --follow one event a line. Following ends when the session does.`,
		Example: `  deckctl log 3f2a -n 20 -f
  deckctl log 3f2a --json | jq -r '.[] | select(.kind == "prompt") | .text'`,
		Args:              cli.Args("SESSION"),
		ValidArgsFunction: cli.CompleteSessions(env),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("last") {
				o.last = math.MaxUint
			}
			return o.run(cmd.Context(), args[0])
		},
	}
	cmd.Flags().UintVarP(&o.last, "last", "n", 0, "print only the newest `N` events")
	cmd.Flags().BoolVarP(&o.follow, "follow", "f", false, "go on printing events as they happen")
	cli.JSONFlag(cmd, &o.json)
	return cmd
}

func (o *logOptions) run(ctx context.Context, ref string) error {
	if o.follow {
		return o.runFollow(ctx, ref)
	}
	// A title or a prefix could come to name another session between two pages.
	detail, err := cli.Call(ctx, o.Env, ops.GetSession, ops.SessionRef{ID: ref})
	if err != nil {
		return err
	}
	o.session.ID = detail.ID
	events, err := o.newest(ctx, o.last, 0)
	if err != nil {
		return err
	}
	if o.json {
		return screen.List(o.Out, events)
	}
	return o.print(events)
}

func (o *logOptions) runFollow(ctx context.Context, ref string) error {
	tracker, err := track(ctx, o.Env, ref, 0)
	if err != nil {
		return err
	}
	defer tracker.Close()
	o.session.ID = tracker.session.ID
	// Even -n 0 needs the newest event, to know where to go on from.
	events, err := o.newest(ctx, max(o.last, 1), 0)
	if err != nil {
		return err
	}
	var after int64
	if o.last == 0 && len(events) > 0 {
		after, events = events[0].N, nil
	}
	for {
		if len(events) > 0 {
			after = events[len(events)-1].N
		}
		if err := o.print(events); err != nil || tracker.session.State == deck.Ended {
			return err
		}
		if err := tracker.next(ctx); err != nil {
			return err
		}
		// A restart is no failure: the snapshot that follows it brings us here again.
		if events, err = o.newest(ctx, math.MaxUint, after); err != nil && !errors.Is(err, cli.ErrNotRunning) {
			return err
		}
	}
}

// newest returns up to count of the newest events whose number is above after.
func (o *logOptions) newest(ctx context.Context, count uint, after int64) ([]deck.Event, error) {
	return cli.Newest(count, func(oldest deck.Event, limit int) ([]deck.Event, error) {
		return cli.Call(ctx, o.Env, ops.ListEvents, ops.EventPage{SessionRef: o.session, Before: oldest.N, After: after, Limit: limit})
	})
}

func (o *logOptions) print(events []deck.Event) error {
	for _, event := range events {
		if o.json {
			if err := o.Out.JSONLine(event); err != nil {
				return err
			}
			continue
		}
		at := event.At.Local()
		if !o.Out.Terminal() {
			o.Out.Printf("%s  %s  %-14s  %s\n", at.Format(time.RFC3339), event.ID, event.Kind, screen.Line(Describe(event)))
			continue
		}
		if day := at.Format(time.DateOnly); day != o.day {
			o.day = day
			o.Out.Printf("%s\n", screen.Dim.Of(day))
		}
		kind := KindStyle(event.Kind).Of(fmt.Sprintf("%-14s", event.Kind))
		o.Out.Printf("%s  %s  %s\n", screen.Dim.Of(at.Format(time.TimeOnly)), kind, o.Out.Fit(Describe(event), 26))
	}
	return o.Flush()
}

// KindStyle is the colour of a kind of event.
func KindStyle(kind deck.Kind) screen.Style {
	switch kind {
	case deck.KindPrompt, deck.KindMessage:
		return screen.Bold
	case deck.KindReply:
		return screen.Green
	case deck.KindRequest, deck.KindAnswer, deck.KindResolved, deck.KindBudget, deck.KindWatchdog:
		return screen.Yellow
	case deck.KindError, deck.KindRefused, deck.KindGap, deck.KindSetAside:
		return screen.Red
	case deck.KindStatus, deck.KindFacts, deck.KindToolRun, deck.KindSeen:
		return screen.Dim
	}
	return screen.Plain
}

// Describe says what an event holds besides its kind.
func Describe(e deck.Event) string {
	if e.BodyExpired {
		e.BodyExpired = false
		return cli.JoinSet(" ", Describe(e), "(details expired)")
	}
	if m := e.Message; m != nil && m.Text != "" {
		return m.ID + " from " + m.By + ": " + m.Text
	} else if m != nil {
		return cli.JoinSet(" ", m.ID, string(m.Status), progress(*m))
	}
	var parts []string
	if e.Subagent != nil {
		parts = append(parts, "["+cmp.Or(e.Subagent.Name, e.Subagent.ID)+"]")
	}
	switch {
	case e.Request != nil:
		parts = append(parts, e.Request.ID, cli.JoinSet(": ", e.Request.Tool, screen.RevealLine(e.Request.Summary)))
	case e.Call != nil:
		parts = append(parts, cli.JoinSet(": ", e.Call.Tool, e.Call.Summary))
		if e.Call.Result != "" && e.Call.Result != deck.Succeeded {
			parts = append(parts, "("+string(e.Call.Result)+")")
		}
	}
	if e.Request == nil {
		parts = append(parts, e.RequestID)
	}
	if e.Answer != nil {
		parts = append(parts, string(e.Answer.Decision), e.Answer.Reason, strings.Join(slices.Concat(e.Answer.Answers...), ", "))
	}
	if e.Kind == deck.KindStatus { // On other kinds it is only a hint for the fold.
		parts = append(parts, string(e.Status))
	}
	parts = append(parts, e.Text)
	if e.By != "" {
		parts = append(parts, "by "+e.By)
	}
	f := e.Facts
	return cmp.Or(cli.JoinSet(" ", parts...), cli.JoinSet(", ", cmp.Or(f.Title, f.AutoTitle), f.Model, f.Branch, f.Cwd))
}
