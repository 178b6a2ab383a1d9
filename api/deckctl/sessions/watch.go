package sessions

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/mattn/go-runewidth"
	"github.com/spf13/cobra"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/requests"
	"deckd/api/deckctl/screen"
)

type watchOptions struct {
	*cli.Env
	passive, json bool

	board client.Board
	// shown holds the last line about each session and request, so that only changes are printed.
	shown map[string]string
}

// NewWatch makes `watch`.
func NewWatch(env *cli.Env) *cobra.Command {
	o := watchOptions{Env: env, shown: map[string]string{}}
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
	before := o.board
	session, request := before.Sessions[message.ID], before.Requests[message.ID]
	if err := o.board.Apply(message); err != nil {
		return err
	}
	switch message.Type {
	case deck.SnapshotPatch:
		o.printSnapshot(before)
	case deck.SessionPatch:
		session, err := message.Patched(session)
		o.printSession(session)
		return err
	case deck.RequestPatch:
		o.printRequest(o.board.Requests[message.ID])
	case deck.RequestClosedPatch:
		if err := json.Unmarshal(message.Raw, &request); err != nil {
			return err
		}
		o.printClosed(request)
	case deck.HeartbeatPatch:
	}
	return nil
}

func (o *watchOptions) printSnapshot(before client.Board) {
	if before.Sessions == nil && len(o.board.Sessions) == 0 {
		o.Note("No sessions yet. Watching; press Ctrl-C to leave.")
	}
	for id, request := range before.Requests {
		if _, open := o.board.Requests[id]; !open {
			request.Status = ""
			o.printClosed(request)
		}
	}
	for id, session := range before.Sessions {
		if _, live := o.board.Sessions[id]; !live {
			o.printSession(deck.Session{ID: id, Project: session.Project, Title: session.Title, State: deck.Ended})
		}
	}
	for _, session := range slices.SortedFunc(maps.Values(o.board.Sessions), func(a, b deck.Session) int { return a.StartedAt.Compare(b.StartedAt) }) {
		o.printSession(session)
	}
	for _, request := range slices.SortedFunc(maps.Values(o.board.Requests), func(a, b deck.Request) int { return a.OpenedAt.Compare(b.OpenedAt) }) {
		o.printRequest(request)
	}
}

func (o *watchOptions) printSession(session deck.Session) {
	line := string(session.State) + doing(session)
	if o.shown[session.ID] != line {
		o.printLine(session, styledState(session), doing(session))
	}
	if o.shown[session.ID] = line; session.State == deck.Ended {
		delete(o.shown, session.ID)
	}
}

func (o *watchOptions) printRequest(r deck.Request) {
	if o.shown[r.ID] != "" {
		return
	}
	o.shown[r.ID] = string(r.Status)
	label := screen.Yellow.Of("asks")
	if r.Danger {
		label = screen.Red.Of("DANGER")
	}
	o.printLine(o.sessionOf(r), label, r.ID+" "+requests.Summary(r))
}

func (o *watchOptions) printClosed(r deck.Request) {
	delete(o.shown, r.ID)
	o.printLine(o.sessionOf(r), screen.Dim.Of("settled"), joinSet(" by ", joinSet(" ", r.ID, string(r.Status)), r.By))
}

func (o *watchOptions) sessionOf(r deck.Request) deck.Session {
	session := o.board.Sessions[r.Session]
	session.ID = r.Session
	return session
}

func (o *watchOptions) printLine(session deck.Session, label screen.Styled, text string) {
	id, project := session.ID, screen.Line(session.Project)
	if o.Out.Terminal() {
		id = cli.ShortID(id, maps.Keys(o.board.Sessions))
		project = runewidth.FillRight(runewidth.Truncate(project, 12, "…"), 12)
	}
	head := fmt.Sprintf("%-8s  %s", id, project)
	label.Text = fmt.Sprintf("%-8s", label.Text)
	text = o.Out.Fit(text, runewidth.StringWidth(head)+22)
	o.Out.Printf("%s  %s  %s  %s\n", screen.Dim.Of(o.Now().Format(time.TimeOnly)), head, label, text)
}
