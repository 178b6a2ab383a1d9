package typing

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"deckd/actors/deck"
)

const (
	// settle is how long a dialog must stay before it counts. Until then a hook may yet report it, and it takes no keys.
	settle = 300 * time.Millisecond
	// hookSettle takes its place for a permission dialog whose hook may be slow, and would make the better request.
	hookSettle = 3 * time.Second
	// afterCause is how long after a start, a turn or a command a dialog may still open.
	afterCause = 1200 * time.Millisecond
	// afterPlan takes its place in plan mode, where one is likely and a busy terminal draws it late.
	afterPlan = 6 * time.Second
	// dialogEvery is how often an open dialog is looked at, to see it answered at the terminal.
	dialogEvery = time.Second
)

// post is a session whose screen deckd can read. Typist.mu covers it.
type post struct {
	pane    deck.Pane
	state   deck.State
	prompt  string    // the end of its last one
	cause   time.Time // when there was last a reason to look
	watched bool
	nudge   chan struct{}
}

// Observe is told of every change to a session. It does not block.
func (t *Typist) Observe(placement deck.Placement) {
	pane := placement.Seat.Pane
	t.mu.Lock()
	defer t.mu.Unlock()
	p := t.posts[placement.Session]
	if placement.Ended || !pane.Host.Readable() || t.Readers[placement.Agent] == nil {
		if p != nil {
			p.pane = deck.Pane{}
			t.summon(placement.Session, p) // For its open dialog.
			delete(t.posts, placement.Session)
		}
		return
	}
	if p == nil {
		p = &post{nudge: make(chan struct{}, 1)}
		t.posts[placement.Session] = p
	}
	// A session goes on waiting when its request is released, so every change to a waiting one counts.
	news := p.pane != pane || placement.State == deck.Waiting || placement.State != p.state && placement.State != deck.Working
	if p.pane, p.state = pane, placement.State; news {
		t.summon(placement.Session, p)
	}
}

// alert gives cause to look at a session.
func (t *Typist) alert(session string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if p := t.posts[session]; p != nil {
		t.summon(session, p)
	}
}

func (t *Typist) summon(session string, p *post) {
	signal := p.nudge
	if p.cause = time.Now(); !p.watched {
		t.due[session], signal = p, t.wake
	}
	select {
	case signal <- struct{}{}:
	default:
	}
}

// Serve watches each session for as long as there is cause, so one that rests or works costs nothing.
func (t *Typist) Serve(ctx context.Context) error {
	var watching sync.WaitGroup
	defer watching.Wait()
	for {
		t.mu.Lock()
		for session, p := range t.due {
			delete(t.due, session)
			p.watched = true
			watching.Go(func() { t.watch(ctx, session, p) })
		}
		t.mu.Unlock()
		select {
		case <-t.wake:
		case <-ctx.Done():
			return nil
		}
	}
}

func (t *Typist) watch(ctx context.Context, session string, p *post) {
	var cause time.Time
	defer func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if p.watched = false; p.cause.After(cause) && t.posts[session] == p {
			t.summon(session, p)
		}
	}()
	defer t.Problems.Contain("reading the screen of " + session)
	var l lookout
	for deck.Sleep(ctx, settle) {
		t.mu.Lock()
		cause = p.cause
		t.mu.Unlock()
		pause, more := l.round(ctx, t, session, time.Since(cause))
		if !more {
			return
		}
		select {
		case <-time.After(pause - settle):
		case <-p.nudge:
		case <-ctx.Done():
		}
	}
}

// lookout is what one watch remembers from look to look.
type lookout struct {
	last    *deck.Request // the dialog of the last look
	since   time.Time     // when that first showed
	unknown int           // looks in a row at which nothing could be read
	inTurn  bool          // the last screen that it knew had a dialog that held up the turn
}

// round looks once, and says whether and when to look again.
func (l *lookout) round(ctx context.Context, t *Typist, id string, age time.Duration) (pause time.Duration, more bool) {
	session, live := t.Sessions.Live(id)
	if !live {
		return 0, false
	}
	k, err := t.take(ctx, session)
	if err != nil {
		k = &keyboard{Typist: t, session: session}
		return 0, k.report(ctx, withdraw(session, "deckd can no longer read its terminal")...) != nil
	}
	defer k.release()
	// As it is after whoever had the keyboard.
	if session, live = t.Sessions.Live(id); !live || session.Pane != k.session.Pane {
		return 0, live
	}
	k.session = session
	if slices.ContainsFunc(session.OpenRequests, func(r deck.Request) bool { return r.Kind != deck.DialogRequest }) {
		l.last = nil
		return 0, k.report(ctx, withdraw(session, "the agent reports it itself")...) != nil
	}
	v := k.look(ctx)
	events, fresh := l.judge(session, v)
	if v.Input != nil || v.Dialog != nil {
		events = append(events, k.facts(v)...)
	}
	switch err := k.report(ctx, events...); {
	case err != nil || fresh:
		return settle, true
	case session.Requests > 0 || session.OnScreen || len(events) > 0:
		return dialogEvery, true
	case session.State == deck.Starting || session.State == deck.Waiting || session.Keyboard == "" && k.reader.Offer().Has(deck.CanSend):
		return age / 4, true // Ever more rarely, for a screen that deckd never comes to know.
	case session.State == deck.Idle && session.Mode == "plan" && age < afterPlan:
		return dialogEvery, true
	}
	return afterCause - age, age < afterCause-settle
}

// judge returns the events that bring the session into line with its screen, and whether a new dialog has yet to settle.
func (l *lookout) judge(session deck.SessionDetail, v view) (events []deck.Event, fresh bool) {
	steady := v.shows(l.last)
	if !steady {
		l.since = time.Now()
	} else if v.Dialog.Danger != "" && slices.Contains(session.Can, deck.CanAnswer) {
		steady = time.Since(l.since) >= hookSettle
	}
	if l.last, l.unknown = nil, l.unknown+1; v.Dialog != nil {
		l.last = request(v.Dialog)
	}
	released := l.inTurn && v.Input != nil && v.Input.Running
	if v.Input != nil || v.Dialog != nil {
		l.unknown, l.inTurn = 0, v.Dialog != nil && v.Dialog.InTurn
	}
	if l.unknown == 1 && (session.Requests > 0 || session.OnScreen) {
		return nil, true // It may be redrawing.
	}
	if v.err != nil && session.Requests > 0 {
		return withdraw(session, v.err.Error()), false
	}
	for _, open := range session.OpenRequests {
		if v.shows(&open) {
			return nil, false
		}
		events = append(events, deck.Event{Kind: deck.KindResolved, RequestID: open.ID})
	}
	switch {
	case v.Input != nil && deck.IsStartup(session.ID) && session.Pane.Terminal != "" && (session.State == deck.Starting || session.State == deck.Waiting):
		events = append(events, deck.Event{Kind: deck.KindResolved, Status: deck.Idle})
	case v.Dialog == nil && session.OnScreen:
		events = append(events, deck.Event{Kind: deck.KindResolved})
	case released && session.State == deck.Waiting: // It never became a request, and no hook tells of its answer.
		events = append(events, deck.Event{Kind: deck.KindStatus, Status: deck.Working})
	case v.Dialog == nil || session.State == deck.Working && !v.Dialog.InTurn:
	case !steady:
		return events, true
	case len(v.Dialog.Options) > 0 && len(events) == 0:
		events = append(events, deck.Event{Kind: deck.KindRequest, Request: l.last})
	case len(v.Dialog.Options) == 0 && session.State != deck.Waiting:
		events = append(events, deck.Event{Kind: deck.KindStatus, Status: deck.Waiting, Text: cmp.Or(v.Dialog.Title, "a dialog in its terminal")})
	}
	return events, false
}

// facts tells what is new of a screen that deckd knows.
func (k *keyboard) facts(v view) []deck.Event {
	event := deck.Event{Kind: deck.KindFacts}
	// A stand-in that deckd has only found ends as soon as its agent takes input.
	if k.session.Keyboard == "" && (!deck.IsStartup(k.session.ID) || k.session.Pane.Terminal != "") {
		event.Offer = k.reader.Offer()
	}
	if v.Input != nil && k.session.Mode == "" {
		event.Facts.Mode = v.Input.Mode
	}
	if event.Offer == "" && event.Facts.Mode == "" {
		return nil
	}
	return []deck.Event{event}
}

func withdraw(session deck.SessionDetail, why string) (events []deck.Event) {
	for _, open := range session.OpenRequests {
		if open.Kind == deck.DialogRequest {
			events = append(events, deck.Event{Kind: deck.KindWithdrawn, RequestID: open.ID, Text: why})
		}
	}
	if session.OnScreen {
		events = append(events, deck.Event{Kind: deck.KindResolved})
	}
	return events
}
