package cli

import (
	"cmp"
	"context"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
)

// silence is longer than the gap between two heartbeats.
const silence = 30 * time.Second

// Follower reads the stream across lost connections and restarts of deckd.
type Follower struct {
	Env     *Env
	Passive bool
	// GiveUp is how long deckd may stay away; 0 is for ever.
	GiveUp time.Duration
	// Away, if set, is told when deckd goes and returns, in place of a note.
	Away func(away bool)

	stream *client.Stream
	seq    int64
	latest atomic.Pointer[client.Stream] // the same, for Touch
}

// Next waits for a message. Only the first call fails at once when deckd is missing.
func (f *Follower) Next(ctx context.Context) (client.Message, error) {
	if f.stream == nil {
		if err := f.dial(ctx); err != nil {
			return client.Message{}, explain(err)
		}
		message, err := f.read(ctx, f.Env.Patience)
		return message, explain(err)
	}
	for {
		message, err := f.read(ctx, silence)
		if err == nil {
			return message, nil
		}
		if err := redial(ctx, f.GiveUp, f.dial, f.tell); err != nil {
			return message, err
		}
	}
}

func (f *Follower) read(ctx context.Context, patience time.Duration) (client.Message, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	message, err := f.stream.Next(ctx)
	if err != nil {
		return message, cmp.Or(ctx.Err(), err)
	}
	f.seq = message.Seq
	return message, nil
}

// redial tries until deckd is back, or has been away for longer than giveUp.
func redial(ctx context.Context, giveUp time.Duration, dial func(context.Context) error, tell func(away bool)) error {
	lostAt := time.Now()
	for attempt := 1; ; attempt++ {
		if !deck.Sleep(ctx, min(time.Duration(attempt)*20*time.Millisecond, time.Second)) {
			return ctx.Err()
		}
		err := dial(ctx)
		switch {
		case err == nil && attempt > 1:
			tell(false)
			return nil
		case err == nil:
			return nil
		case giveUp > 0 && time.Since(lostAt) > giveUp, deck.CodeOf(err) == deck.NotFound:
			return explain(err)
		case attempt == 1:
			tell(true)
		}
	}
}

func (f *Follower) tell(away bool) {
	if f.Away != nil {
		f.Away(away)
	} else {
		f.Env.NoteAway(away)
	}
}

// NoteAway says that deckd has gone, or returned.
func (e *Env) NoteAway(away bool) {
	if away {
		e.Note("Lost deckd; waiting for it to return.")
	} else {
		e.Note("deckd is back.")
	}
}

func (f *Follower) dial(ctx context.Context) error {
	deckd, err := f.Env.Client()
	if err != nil {
		return err
	}
	f.Close()
	ctx, cancel := context.WithTimeout(ctx, f.Env.Patience)
	defer cancel()
	stream, err := deckd.Stream(ctx, ops.StreamOptions{Since: f.seq, Passive: f.Passive})
	if err == nil {
		f.stream = stream
		f.latest.Store(stream)
	}
	return err
}

// Touch tells deckd that a person has just pressed a key. It is safe beside Next.
func (f *Follower) Touch(ctx context.Context) {
	if stream := f.latest.Load(); stream != nil {
		_ = stream.Tell(ctx, deck.Presence{Watching: true, Active: true}) // Next finds out if the link is lost.
	}
}

// Pause ends the connection until the next call of Next, which brings a snapshot.
func (f *Follower) Pause() {
	f.Close()
	f.seq = 0
}

// Close ends the connection.
func (f *Follower) Close() {
	if f.stream != nil {
		f.stream.Close()
	}
}
