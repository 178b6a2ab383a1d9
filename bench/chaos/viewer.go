//go:build linux

package main

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
)

// viewer is a stream client's copy of the board, which it keeps across connections.
type viewer struct {
	mu    sync.Mutex
	board client.Board
	raced map[string]bool // the open requests that have their answerers
}

// view follows the stream, over a new connection every so often, and sets answerers on each request.
func (r *rig) view() {
	for since := int64(0); sleep(r.ctx, 10*time.Millisecond); {
		ctx, cancel := context.WithTimeout(r.ctx, 40*r.pace)
		if stream, err := r.overTCP.Stream(ctx, ops.StreamOptions{Since: since}); err == nil {
			for message, err := stream.Next(ctx); err == nil; message, err = stream.Next(ctx) {
				since = message.Seq
				r.see(message)
			}
			stream.Close()
		}
		cancel()
	}
}

func (r *rig) see(message client.Message) {
	v := &r.viewer
	v.mu.Lock()
	defer v.mu.Unlock()
	if err := v.board.Apply(message); err != nil {
		r.ledger.blame(errStuck, "the stream: %v", err)
	}
	open := map[string]bool{}
	for id := range v.board.Requests {
		if open[id] = true; v.raced[id] {
			continue
		}
		for name, through := range map[string]*client.Client{"socket": r.Client, "phone": r.overTCP, "hub": r.hubHome.Client} {
			r.ledger.answering.Add(1)
			go r.answer(id, name, through)
		}
	}
	v.raced = open
}

// answer tries, under one idempotency key, until it has won or lost. A denial names its sender, so that the agent's reply shows the winner.
func (r *rig) answer(id, name string, through *client.Client) {
	defer r.ledger.answering.Add(-1)
	answer := deck.Answer{Decision: deck.Deny, Reason: "says " + name}
	if name == "socket" {
		answer = deck.Answer{Decision: deck.Allow}
	}
	time.Sleep(r.pace + rand.N(3*time.Millisecond)) // By then the hub knows of it too.
	err := r.await(func() error {
		ctx, cancel := context.WithTimeout(client.WithKey(r.ctx, name+"-"+id), 2*time.Second)
		defer cancel()
		request, err := client.Call(ctx, through, ops.AnswerRequest, ops.RequestAnswer{RequestRef: ops.RequestRef{ID: id}, Answer: answer})
		if err == nil {
			r.ledger.won(request, name, answer)
		} else if deck.CodeOf(err) == deck.Conflict || name == "hub" { // The hub may be cut off for longer than a request lasts.
			return nil
		}
		return err
	})
	if err != nil && r.ctx.Err() == nil {
		r.ledger.blame(errStuck, "%s cannot answer %s: %v", name, id, err)
	}
}
