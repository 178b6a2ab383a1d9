package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/bench/payload"
)

// quiet separates one event from the next, so that each finds deckd at rest.
const quiet = 10 * time.Millisecond

// feed is a stream client that notes when each message came.
type feed struct {
	snapshot client.Message
	arrivals chan arrival
}

type arrival struct {
	client.Message
	at time.Time
}

func (b *bench) follow(s server) (*feed, error) {
	ctx, cancel := context.WithCancel(b.ctx)
	b.onClose(func() error { cancel(); return nil })
	stream, err := s.Client.Stream(ctx, ops.StreamOptions{})
	if err != nil {
		return nil, err
	}
	f := &feed{arrivals: make(chan arrival, 1024)}
	if f.snapshot, err = stream.Next(ctx); err != nil {
		return nil, err
	}
	go func() {
		defer close(f.arrivals)
		for message, err := stream.Next(ctx); err == nil; message, err = stream.Next(ctx) {
			select {
			case f.arrivals <- arrival{message, time.Now()}:
			default: // Only the idle measure lets them pile up, and it reads none.
			}
		}
	}()
	return f, nil
}

// await returns the messages up to a patch of the session that holds a text, and any that follow closely.
func (f *feed) await(session, text string) (match arrival, all []arrival, err error) {
	for wait := 10 * time.Second; ; {
		select {
		case next, open := <-f.arrivals:
			if !open {
				return match, nil, errors.New("the stream closed")
			}
			if next.Type != deck.HeartbeatPatch {
				all = append(all, next)
			}
			if match.at.IsZero() && next.ID == session && bytes.Contains(next.Raw, []byte(text)) {
				match, wait = next, quiet
			}
		case <-time.After(wait):
			if match.at.IsZero() {
				err = fmt.Errorf("no patch %s came for session %s", text, session)
			}
			return match, all, err
		}
	}
}

func measureStream(b *bench) error {
	deckd, agents, err := b.fleet()
	if err != nil {
		return err
	}
	relay, err := b.relay()
	if err != nil {
		return err
	}
	servers := []server{deckd, relay}
	feeds, times := make([]*feed, len(servers)), make([]samples, len(servers))
	for i, s := range servers {
		if feeds[i], err = b.follow(s); err != nil {
			return err
		}
	}
	for run := range b.runs {
		a := agents[run%len(agents)]
		event := a.next()
		for i, s := range servers {
			ran, err := b.timed(a.hook(s.Home), event)
			if err != nil {
				return err
			}
			patch, _, err := feeds[i].await(a.ID, "")
			if err != nil {
				return err
			}
			if patch.at.Before(ran.start) {
				return fmt.Errorf("a patch came ahead of its hook: %s", patch.Raw)
			}
			times[i] = append(times[i], patch.at.Sub(ran.start))
		}
	}
	own, relayed := times[0].percentile(50), times[1].percentile(50)
	b.judge(own <= 3*relayed, row{"Hook command to stream, 100 sessions, p50", millis(own), "3 times the relay", "relay " + millis(relayed)})
	b.under("  p99", times[0].percentile(99), 10*time.Millisecond, "relay "+millis(times[1].percentile(99)))
	return nil
}

// measureBytes adds up all that a client is sent for each step of a turn with a request in it.
func measureBytes(b *bench) error {
	deckd, err := b.deckd()
	if err != nil {
		return err
	}
	known := 0
	for _, size := range []int{10, 1000} {
		var session *payload.Session
		for ; known < size; known++ {
			session = payload.NewSession(deckd.Work, deckd.ClaudeDir)
			for _, event := range session.Turn(0) {
				if err := b.post(deckd, event); err != nil {
					return err
				}
			}
		}
		f, err := b.follow(deckd)
		if err != nil {
			return err
		}
		sizes, err := b.turnBytes(deckd, f, session)
		if err != nil {
			return err
		}
		total := 0
		for _, size := range sizes {
			total += size
		}
		mean, whole := total/len(sizes), fmt.Sprintf("whole board %d B", len(f.snapshot.Raw))
		b.judge(mean < 500, row{fmt.Sprintf("Bytes per state change, %d sessions, mean", size), fmt.Sprint(mean, " B"), "under 500 B", whole})
		b.judge(slices.Max(sizes) < 500, row{"  largest", fmt.Sprint(slices.Max(sizes), " B"), "under 500 B", ""})
	}
	return nil
}

func (b *bench) turnBytes(deckd server, f *feed, session *payload.Session) (sizes []int, err error) {
	count := func(cause error) {
		var all []arrival
		if err = errors.Join(err, cause); err == nil {
			_, all, err = f.await(session.ID, "")
		}
		size := 0
		for _, message := range all {
			size += len(message.Raw)
		}
		sizes = append(sizes, size)
	}
	turn := session.Turn(1)
	call := session.Shell("git commit -am 'Give each upload its own buffer'")
	for _, event := range append(slices.Clone(turn[:turnLength-1]), call.Pre()) {
		count(b.post(deckd, event))
	}
	held := make(chan error, 1)
	go func() { held <- b.post(deckd, call.Ask()) }()
	count(nil)
	open, listErr := client.Call(b.ctx, deckd.Client, ops.ListRequests, ops.None{})
	if len(open) != 1 {
		return nil, errors.Join(fmt.Errorf("%d requests are open", len(open)), listErr, err)
	}
	allow := ops.RequestAnswer{RequestRef: ops.RequestRef{ID: open[0].ID}, Answer: deck.Answer{Decision: deck.Allow}}
	if _, err := client.Call(b.ctx, deckd.Client, ops.AnswerRequest, allow); err != nil {
		return nil, err
	}
	count(<-held)
	count(b.post(deckd, call.Post("1 file changed")))
	count(b.post(deckd, turn[turnLength-1]))
	return sizes, err
}

// measureStatus times the two repairs that no hook announces, with stand-ins for the agent.
func measureStatus(b *bench) error {
	deckd, agents, err := b.fleet()
	if err != nil {
		return err
	}
	f, err := b.follow(deckd)
	if err != nil {
		return err
	}
	var escapes, kills samples
	timeTo := func(state deck.State, a *agent, times *samples, cause func() error) error {
		start := time.Now()
		if err := cause(); err != nil {
			return err
		}
		patch, _, err := f.await(a.ID, fmt.Sprintf(`"state":%q`, state))
		*times = append(*times, patch.at.Sub(start))
		return err
	}
	for _, a := range agents[:20] {
		if err := errors.Join(
			timeTo(deck.Working, a, new(samples), func() error { return b.post(deckd, a.next()) }),
			timeTo(deck.Idle, a, &escapes, func() error { return a.writeStatus("idle") }),
			timeTo(deck.Ended, a, &kills, func() error { a.process.Kill(); return nil }),
		); err != nil {
			return err
		}
	}
	b.under("Session file to idle (Esc, no hook), slowest", escapes.percentile(100), time.Second, "")
	b.under("kill -9 to ended, slowest", kills.percentile(100), 2*time.Second, "")
	return nil
}
