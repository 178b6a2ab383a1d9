// Package tray follows deckd, and says what the tray's icon and menu show and do.
package tray

import (
	"context"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/actors/device/scene"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/drivers/browser"
)

const (
	patience = 10 * time.Second
	// silence is more than passes between two heartbeats.
	silence    = time.Minute
	redialWait = time.Second
	// A busy board is read again after a rest, which grows with what reading costs.
	leastRest, restPerCost = 100 * time.Millisecond, 20
)

type tray struct {
	ctx   context.Context
	quit  func()
	deckd *client.Client
	notes chan string // how each click ended
}

// Run calls show with each view, until ctx ends or the person quits. It waits for a deckd that is away.
func Run(ctx context.Context, deckd *client.Client, show func(View)) {
	ctx, quit := context.WithCancel(ctx)
	defer quit()
	t := &tray{ctx: ctx, quit: quit, deckd: deckd, notes: make(chan string)}
	scenes := make(chan *scene.Scene)
	go t.follow(scenes)
	var shown *scene.Scene
	for note := ""; ctx.Err() == nil; {
		show(t.view(shown, note))
		select {
		case shown = <-scenes:
		case note = <-t.notes:
		case <-ctx.Done():
		}
	}
}

func (t *tray) follow(scenes chan<- *scene.Scene) {
	for t.ctx.Err() == nil {
		t.followOnce(scenes)
		send(t.ctx, scenes, nil)
		deck.Sleep(t.ctx, redialWait)
	}
}

// followOnce returns when deckd is lost. The stream only says when to look, since it lacks a request's details.
func (t *tray) followOnce(scenes chan<- *scene.Scene) {
	ctx, lost := context.WithCancel(t.ctx)
	defer lost()
	watchdog := time.AfterFunc(patience, lost)
	defer watchdog.Stop()
	stream, err := t.deckd.Stream(ctx, ops.StreamOptions{})
	if err != nil {
		return
	}
	defer stream.Close()
	changed := make(chan struct{}, 1)
	go func() {
		defer lost()
		for message, err := stream.Next(ctx); err == nil; message, err = stream.Next(ctx) {
			if watchdog.Reset(silence); message.Type != deck.HeartbeatPatch && message.Type != deck.ChangedPatch && len(changed) == 0 {
				changed <- struct{}{}
			}
		}
	}()
	for {
		select {
		case <-changed:
		case <-ctx.Done():
			return
		}
		began := time.Now()
		shown, err := t.read(ctx)
		if err != nil {
			return
		}
		cost := time.Since(began)
		send(ctx, scenes, shown)
		deck.Sleep(ctx, min(max(leastRest, restPerCost*cost), redialWait))
	}
}

func (t *tray) read(ctx context.Context) (*scene.Scene, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	sessions, err := client.Call(ctx, t.deckd, ops.ListSessions, ops.SessionFilter{})
	if err != nil {
		return nil, err
	}
	requests, err := client.Call(ctx, t.deckd, ops.ListRequests, ops.None{})
	return scene.Of(sessions, requests), err
}

func send[T any](ctx context.Context, to chan<- T, value T) {
	select {
	case to <- value:
	case <-ctx.Done():
	}
}

// action makes a click, whose failure stands in the menu until the next one.
func (t *tray) action(do func(context.Context) error) func() {
	return func() {
		ctx, cancel := context.WithTimeout(t.ctx, patience)
		defer cancel()
		note := ""
		if err := do(ctx); err != nil {
			note = "That failed: " + err.Error()
		}
		send(t.ctx, t.notes, note)
	}
}

// answer judges a click by the request as it is now.
func (t *tray) answer(press scene.Press) func(context.Context) error {
	return func(ctx context.Context) error {
		ref := ops.RequestRef{ID: press.Request}
		request, err := client.Call(ctx, t.deckd, ops.GetRequest, ref)
		if err != nil {
			return err
		}
		choice, err := scene.Of(nil, []deck.Request{request}).Resolve(press)
		if err == nil {
			_, err = client.Call(ctx, t.deckd, ops.AnswerRequest, ops.RequestAnswer{RequestRef: ref, Answer: choice.Answer})
		}
		return err
	}
}

// focus returns nil for a session that cannot be brought to the front.
func (t *tray) focus(tile *scene.Tile) func() {
	if !slices.Contains(tile.Can, deck.CanFocus) {
		return nil
	}
	ref := ops.SessionRef{ID: tile.ID}
	return t.action(func(ctx context.Context) error {
		_, err := client.Call(ctx, t.deckd, ops.FocusSession, ref)
		return err
	})
}

func (t *tray) openPanel(ctx context.Context) error {
	login, err := client.Call(ctx, t.deckd, ops.CreateLogin, ops.NewLogin{SameUser: true})
	if err != nil {
		return err
	}
	return browser.Open(login.URL + "&to=panel")
}
