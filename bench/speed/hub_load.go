package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/lab"
)

// hubTimes are how long events took to reach a client.
type hubTimes struct{ light, hooked, baseline samples }

// onlooker is a stream client that times each change of a session.
type onlooker struct {
	hooked chan arrival // patches of the sessions that are fed by hooks

	mu    sync.Mutex
	light samples
	lapse error
}

func (b *bench) lookAt(ctx context.Context, s server, hooked map[string]bool) (*onlooker, error) {
	stream, err := s.Client.Stream(ctx, ops.StreamOptions{Passive: true})
	if err == nil {
		_, err = stream.Next(ctx)
	}
	if err != nil {
		return nil, err
	}
	o := &onlooker{hooked: make(chan arrival, 1024)}
	go func() {
		defer stream.Close()
		for message, err := stream.Next(ctx); err == nil; message, err = stream.Next(ctx) {
			o.see(arrival{message, time.Now()}, hooked[message.ID])
		}
	}()
	return o, nil
}

func (o *onlooker) see(patch arrival, hooked bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if patch.Type == deck.SnapshotPatch {
		o.lapse = errors.New("the client fell so far behind that it got a snapshot")
	} else if hooked && len(o.hooked) < cap(o.hooked) {
		o.hooked <- patch
	} else if due, ok := updatedAt(patch.Message); ok {
		o.light = append(o.light, patch.at.Sub(due))
	}
}

func updatedAt(patch client.Message) (time.Time, bool) {
	_, rest, _ := bytes.Cut(patch.Raw, []byte(`"updated_at":"`))
	text, _, _ := bytes.Cut(rest, []byte(`"`))
	at, err := time.Parse(time.RFC3339Nano, string(text))
	return at, err == nil
}

// timeHook runs a hook, and waits for the patch that it causes.
func (b *bench) timeHook(a *agent, home *lab.Home, event []byte, o *onlooker) (time.Duration, error) {
	ran, err := b.timed(a.hook(home), event)
	for late := time.After(lab.Patience); err == nil; {
		select {
		case patch := <-o.hooked:
			if at, dated := updatedAt(patch.Message); patch.ID == a.ID && patch.at.After(ran.start) && (!dated || !at.Before(ran.start.Truncate(time.Millisecond))) {
				return patch.at.Sub(ran.start), nil
			}
		case <-late:
			err = fmt.Errorf("no patch came for session %s", a.ID)
		}
	}
	return 0, err
}

// loadHub gives each worker its share of the rate. A light worker's event is timed from when it was due, and a hook from its start.
func (b *bench) loadHub(f *hubFleet, viewer server, length time.Duration) (times hubTimes, err error) {
	ctx, cancel := context.WithCancel(b.ctx)
	defer cancel()
	hooked := map[string]bool{}
	for _, whole := range f.whole {
		for _, a := range whole.agents {
			hooked[a.ID] = true
		}
	}
	onHub, err := b.lookAt(ctx, viewer, hooked)
	if err != nil {
		return times, err
	}
	onRelay, err := b.lookAt(ctx, f.baseline, hooked)
	if err != nil {
		return times, err
	}
	each, start := int(length.Seconds()*hubRate/hubWorkers), time.Now().Add(100*time.Millisecond)
	pace := func(workers int, do func(n int, due time.Time) error) (err error) {
		for n := 0; err == nil && n < each*workers; n++ {
			due := start.Add(length * time.Duration(n) / time.Duration(each*workers))
			time.Sleep(time.Until(due))
			err = do(n, due)
		}
		return err
	}
	var both errgroup.Group
	both.Go(func() error {
		return pace(len(f.light), func(n int, due time.Time) error { f.light[n%len(f.light)].happen(due); return ctx.Err() })
	})
	both.Go(func() error {
		return pace(len(f.whole), func(n int, _ time.Time) error {
			whole := f.whole[n%len(f.whole)]
			a := whole.agents[n/len(f.whole)%workerSessions]
			event := a.next()
			own, err := b.timeHook(a, whole.Home, event, onHub)
			relayed, unrelayed := b.timeHook(a, f.baseline.Home, event, onRelay)
			times.hooked, times.baseline = append(times.hooked, own), append(times.baseline, relayed)
			return errors.Join(err, unrelayed)
		})
	})
	if err := both.Wait(); err != nil {
		return times, err
	}
	var lapse error
	err = lab.Poll(func() error {
		onHub.mu.Lock()
		defer onHub.mu.Unlock()
		times.light, lapse = onHub.light, onHub.lapse
		return lab.Unless(lapse != nil || len(times.light) >= each*len(f.light), "the client has seen %d of %d changes", len(times.light), each*len(f.light))
	})
	return times, errors.Join(err, lapse)
}
