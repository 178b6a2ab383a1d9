package sessions

import (
	"context"
	"time"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
)

// tracker follows one session through every state that the stream reports, without counting as a person.
type tracker struct {
	cli.Follower
	board   client.Board
	session deck.Session
}

// track opens the stream before it looks the session up, so that nothing falls between the two.
func track(ctx context.Context, env *cli.Env, ref string, giveUp time.Duration) (*tracker, error) {
	t := &tracker{Follower: cli.Follower{Env: env, Passive: true, GiveUp: giveUp}}
	err := t.start(ctx, ref)
	if err != nil {
		t.Close()
	}
	return t, err
}

func (t *tracker) start(ctx context.Context, ref string) error {
	snapshot, err := t.Next(ctx)
	if err != nil {
		return err
	}
	if err := t.board.Apply(snapshot); err != nil {
		return err
	}
	detail, err := cli.Call(ctx, t.Env, ops.GetSession, ops.SessionRef{ID: ref})
	t.session = detail.Session
	if earlier, live := t.board.Sessions[detail.ID]; live {
		t.session = earlier // The patches since are still to come.
	}
	return err
}

// next waits for a message that may concern the session.
func (t *tracker) next(ctx context.Context) error {
	for {
		message, err := t.Next(ctx)
		if err != nil {
			return err
		}
		if err := t.board.Apply(message); err != nil {
			return err
		}
		switch {
		case message.Type == deck.SessionPatch && message.ID == t.session.ID:
			t.session, err = message.Patched(t.session)
			return err
		case message.Type == deck.SnapshotPatch:
			if session, live := t.board.Sessions[t.session.ID]; live {
				t.session = session
				return nil
			}
			detail, err := cli.Call(ctx, t.Env, ops.GetSession, ops.SessionRef{ID: t.session.ID})
			t.session = detail.Session
			return err
		case message.Type != deck.SessionPatch:
			return nil
		}
	}
}
