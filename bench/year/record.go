package year

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"deckd/actors/deck"
	"deckd/actors/session/fold"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
	"deckd/bench/payload"
	"deckd/drivers/store"
)

// recording is what the store holds of one session.
type recording struct {
	state    fold.State
	events   []deck.Event
	requests []deck.Request
	moments  []deck.Moment
	audit    []deck.AuditEntry
}

// eventsPerTurn are a prompt, ten calls, a reply, and in every other turn a call that asks.
const eventsPerTurn = 24

// record has deckd store a session of at least so many events.
func record(ctx context.Context, bin string, events int) (r recording, err error) {
	home, err := lab.NewHome(bin)
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, home.Remove()) }()
	session := payload.NewSession(home.Work, home.ClaudeDir)
	if err := withDeckd(home, func() error { return converse(ctx, home.Client, session, (events+eventsPerTurn-1)/eventsPerTurn) }); err != nil {
		return r, err
	}
	db, err := store.OpenSQLite(ctx, home.Paths.Database())
	if err != nil {
		return r, err
	}
	defer db.Close()
	var failures [4]error
	r.state, failures[0] = db.Session(ctx, session.ID)
	r.events, failures[1] = db.Events(ctx, session.ID, 0, 0, math.MaxInt32)
	r.audit, failures[2] = db.Audit(ctx, "", events)
	failures[3] = db.Moments(ctx, time.Unix(0, 0), func(moment deck.Moment) { r.moments = append(r.moments, moment) })
	for _, event := range r.events {
		if event.Kind == deck.KindRequest {
			request, err := db.Request(ctx, event.Request.ID)
			if err != nil {
				return r, err
			}
			r.requests = append(r.requests, request)
		}
	}
	return r, errors.Join(failures[:]...)
}

func converse(ctx context.Context, c *client.Client, session *payload.Session, turns int) error {
	ctx, leave := context.WithCancel(ctx)
	defer leave()
	_, err := c.Stream(ctx, ops.StreamOptions{}) // deckd holds a request only while somebody looks.
	post := func(events ...[]byte) {
		for i := 0; err == nil && i < len(events); i++ {
			err = Post(ctx, c, events[i])
		}
	}
	post(session.Start())
	for turn := range turns {
		steps := session.Turn(turn)
		post(steps[:len(steps)-1]...)
		for i := range 4 {
			edit := session.Tool("Edit", payload.Fields{"file_path": fmt.Sprintf("%s/upload/part%d.go", session.Cwd, i), "old_string": "shared", "new_string": "own"})
			search := session.Shell(fmt.Sprintf("grep -rn 'buffer%d' upload | head -40", turn+i))
			post(edit.Pre(), edit.Post(""), search.Pre(), search.Post("upload/part1.go:12: buffer\n"))
		}
		if turn%2 == 0 {
			commit := session.Shell(fmt.Sprintf("git commit -am 'Give upload %d its own buffer'", turn))
			if post(commit.Pre()); err == nil {
				_, err = Approve(ctx, c, commit)
			}
			post(commit.Post("1 file changed"))
		}
		post(steps[len(steps)-1])
	}
	post(session.End())
	return err
}

// Post sends a hook of Claude Code.
func Post(ctx context.Context, c *client.Client, event []byte) error {
	_, err := client.Call(ctx, c, ops.Hook, ops.HookPayload{Agent: "claude", Payload: event})
	return err
}

// Approve has a call ask, and allows it. It returns the time from the answer until the hook has it. No other request may be open.
func Approve(ctx context.Context, c *client.Client, call payload.Call) (time.Duration, error) {
	held := make(chan error, 1)
	go func() { held <- Post(ctx, c, call.Ask()) }()
	var open []deck.Request
	if err := lab.Poll(func() (err error) {
		open, err = client.Call(ctx, c, ops.ListRequests, ops.None{})
		return errors.Join(err, lab.Unless(len(open) == 1, "%d requests are open", len(open)))
	}); err != nil {
		return 0, err
	}
	began := time.Now()
	if _, err := client.Call(ctx, c, ops.AnswerRequest, ops.RequestAnswer{RequestRef: ops.RequestRef{ID: open[0].ID}, Answer: deck.Answer{Decision: deck.Allow}}); err != nil {
		return 0, err
	}
	err := <-held
	return time.Since(began), err
}
