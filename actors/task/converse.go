package task

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"deckd/actors/chat"
	"deckd/actors/deck"
)

const (
	maxRetries   = 2
	retryPause   = 2 * time.Second
	clockTick    = 20 * time.Millisecond
	roomPause    = 5 * time.Second
	unknownReset = 15 * time.Minute
	lateReset    = time.Minute
	figuresLag   = time.Second // a plan's figures take another route than the error
	recentEvents = 100
)

// talk is a step's conversation with its worker or its reviewer.
type talk struct {
	*step
	duty  deck.Duty
	cast  deck.Casting
	dir   string
	title string
	seat  func(*Record) *Seat
	// brief is the task's whole text with what the session needs to know besides.
	brief func() (string, error)
	// began is committed with the session's id.
	began func(*draft)

	reopened             bool
	lastUpdate, lastSign time.Time
}

func (k *talk) now() Seat { return *k.seat(&k.task) }

func (k *talk) note(edit func(*Seat)) error {
	return k.save(func(d *draft) { edit(k.seat(&d.Record)) })
}

// converse sends what is owed, and returns the reply that ends the turn.
func (k *talk) converse() (reply deck.Event, err error) {
	for err == nil && reply.Kind == "" {
		switch seat := k.now(); {
		case seat.Session == "":
			err = k.open()
		case seat.Owed && seat.Message == "":
			err = k.send(seat)
		default:
			reply, err = k.listen(seat)
		}
		if deck.CodeOf(err) == deck.TooMany || deck.CodeOf(err) == deck.Unavailable {
			err = k.pause(time.Now().Add(roomPause))
		}
	}
	return reply, err
}

// unbriefed finds the chat that was started for a seat if deckd crashed before it could note that.
func (s *step) unbriefed(seat Seat) string {
	live, _ := s.Sessions.List(s.ctx, false) // Live sessions are in memory.
	for _, session := range live {
		if session.Origin != deck.InChat || session.Title != "" || slices.Contains(s.task.Sessions, session.ID) {
			continue
		}
		if detail, _ := s.Sessions.Live(session.ID); seat.Dir != "" && detail.Seat.Dir == seat.Dir && (seat.Agent == "" || seat.Agent == session.Agent) {
			return session.ID
		}
	}
	return ""
}

func (k *talk) open() error {
	session := k.unbriefed(Seat{Dir: k.dir, Agent: k.cast.Agent})
	if session == "" {
		order := k.order()
		order.Duty = k.duty
		started, err := k.Chats.Start(k.ctx, order, k.cast.Agent, k.dir, chat.Change{Model: &k.cast.Model, Effort: &k.cast.Effort})
		if deck.CodeOf(err) == deck.Invalid && k.task.Advised && k.duty.Role == deck.AsWorker {
			return k.dropAdvice(err)
		} else if err != nil {
			return cannotStart(err)
		}
		session = started.ID
	}
	return k.save(func(d *draft) {
		seat := k.seat(&d.Record)
		seat.Session, seat.Agent, seat.Briefed, seat.Recast, seat.Heard = session, k.cast.Agent, false, false, 0
		seat.tell(seat.Say)
		d.Sessions = append(d.Sessions, session)
		d.log(string(k.duty.Role)+".started", "%s", k.cast.Agent).Session = session
		k.began(d)
	})
}

func cannotStart(err error) error {
	if code := deck.CodeOf(err); code == deck.TooMany || code == deck.Unavailable || code == deck.Internal {
		return err
	}
	return &setback{deck.CauseSpawn, err.Error()}
}

func (k *talk) send(seat Seat) error {
	text, err := "", error(nil)
	if !seat.Briefed {
		if text, err = k.brief(); err != nil {
			return err
		}
		_, _ = k.Sessions.Rename(k.ctx, k.command(), seat.Session, deck.Line(k.title, deck.NameLimit)) // It works without a name.
	}
	order := k.order()
	if seat.Recast {
		_, err = k.Chats.Set(k.ctx, order, seat.Session, chat.Change{Model: &k.cast.Model, Effort: &k.cast.Effort})
	}
	var sent deck.Message
	if order.Key = fmt.Sprint(seat.Sent); err == nil {
		sent, err = k.Chats.Say(k.ctx, order, seat.Session, deck.Message{Text: message(text, seat)})
	}
	if code := deck.CodeOf(err); k.ctx.Err() == nil && (code == deck.NotFound || code == deck.Conflict) && !k.reopened {
		k.reopened = true
		return k.replace(seat.Session, err)
	}
	if err != nil {
		return cannotStart(err)
	}
	return k.save(func(d *draft) {
		seat := k.seat(&d.Record)
		seat.Message, seat.Recast, d.WaitsUntil, d.Reason = sent.ID, false, time.Time{}, ""
		k.began(d)
	})
}

// replace gives up a session that no longer opens. The next one gets the whole brief.
func (k *talk) replace(session string, why error) error {
	if err := k.end(session, "it could not go on"); err != nil {
		return err
	}
	return k.save(func(d *draft) {
		k.seat(&d.Record).Session = ""
		d.log(string(k.duty.Role)+".replaced", "%v", why).Session = session
	})
}

// listen waits for one change of the session, and acts on how its turn stands. It returns no reply while there is none.
func (k *talk) listen(seat Seat) (deck.Event, error) {
	var none deck.Event
	session, live := k.Sessions.Live(seat.Session)
	asked := deck.Message{Status: deck.MessageDelivered} // One that is no longer listed has arrived.
	if i := slices.IndexFunc(session.Messages, func(m deck.Message) bool { return m.ID == seat.Message }); i >= 0 {
		asked = session.Messages[i]
	}
	resting := session.State == deck.Idle || session.State == deck.Errored
	switch {
	case !live:
		return none, &setback{deck.CauseStopped, "its " + string(k.duty.Role) + " was ended"}
	case resting && session.Budget == deck.BudgetExceeded:
		return none, k.withdraw(seat, &setback{deck.CauseStopped, session.BudgetNote})
	case session.State == deck.Waiting:
		return none, k.pause(time.Time{})
	case !resting || asked.Status == deck.MessageSending || session.State == deck.Idle && session.Queued > 0:
		return none, k.awaitSign(seat, session)
	case asked.Status == deck.MessageQueued && !asked.At.Truncate(time.Millisecond).Before(session.Since):
		return none, k.awaitSign(seat, session) // It goes although the turn before it failed.
	case asked.Status == deck.MessageUnconfirmed || asked.Status == deck.MessageFailed:
		return none, k.retry(seat, session, deck.Event{Text: asked.Reason, At: asked.At})
	}
	ending, err := k.ending(seat, session)
	switch {
	case err != nil:
		return none, err
	case session.State == deck.Errored:
		return none, k.retry(seat, session, ending)
	case seat.Stalled && (ending.Kind != deck.KindReply || asked.Status == deck.MessageCancelled):
		return none, k.note(func(seat *Seat) { seat.Stalled, seat.Heard = false, max(seat.Heard, ending.N); seat.repeat() })
	// A chat that is idle after its process was ended in a turn was being stopped.
	case ending.Kind == deck.KindInterrupt || ending.Kind == deck.KindChat || asked.Status == deck.MessageCancelled:
		return none, &setback{deck.CauseStopped, "its " + string(k.duty.Role) + "'s turn was stopped"}
	case ending.Kind == "":
		return none, k.awaitSign(seat, session)
	}
	k.seen(session)
	return ending, nil
}

// ending is how the last turn ended, unless that has been acted on.
func (k *talk) ending(seat Seat, session deck.SessionDetail) (deck.Event, error) {
	kinds := []deck.Kind{deck.KindReply, deck.KindInterrupt, deck.KindChat}
	ending := deck.Event{}
	if session.State == deck.Errored {
		kinds, ending = []deck.Kind{deck.KindError, deck.KindChat}, deck.Event{Text: session.Reason, At: session.Since}
	}
	events, err := k.Sessions.Events(k.ctx, seat.Session, seat.Heard, 0, recentEvents)
	for _, event := range events {
		if slices.Contains(kinds, event.Kind) && event.Subagent == nil && (event.Kind != deck.KindChat || event.Text != "") {
			ending = event
		}
	}
	return ending, err
}

// seen keeps a turn that deckd acts on out of the inbox.
func (k *talk) seen(session deck.SessionDetail) {
	if session.ShowsTurn() {
		_, _ = k.Sessions.MarkSeen(k.ctx, k.command(), session.ID, session.Since) // At worst a person sees it too.
	}
}

// withdraw takes a message back that could go at any later time.
func (k *talk) withdraw(seat Seat, then error) error {
	if seat.Message != "" {
		_, _ = k.Sessions.Cancel(k.ctx, k.command(), seat.Session, seat.Message) // Mostly it has left the queue.
	}
	return then
}

// awaitSign waits for the session to move, and stops a turn that has not for long.
func (k *talk) awaitSign(seat Seat, session deck.SessionDetail) error {
	patience := time.Duration(k.Schedule().StallMinutes) * time.Minute
	// opencode waits out a limit within its turn, and says so only once.
	_, limited := k.Reset(k.ctx, session.Agent, deck.Event{Text: session.Reason, At: session.UpdatedAt})
	if patience == 0 || limited && session.State == deck.Working {
		return k.pause(time.Now().Add(longestSleep))
	}
	// By the monotonic clock, since an agent is not silent while the machine sleeps.
	if !session.UpdatedAt.Equal(k.lastUpdate) || k.lastSign.IsZero() {
		k.lastUpdate, k.lastSign = session.UpdatedAt, time.Now()
	}
	if left := patience - time.Since(k.lastSign); left > 0 {
		return k.pause(time.Now().Add(left))
	}
	if k.busy(session, patience) {
		k.lastSign = time.Now()
		return k.ctx.Err()
	}
	k.lastSign = time.Time{}
	err := k.save(func(d *draft) {
		seat := k.seat(&d.Record)
		seat.Stalls, seat.Stalled = seat.Stalls+1, true
		d.log(string(k.duty.Role)+".stalled", "no sign of life for %s", patience).Session = session.ID
	})
	if err != nil {
		return err
	}
	_, _ = k.Sessions.Stop(k.ctx, k.command(), session.ID) // It may have no turn to stop.
	if seat.Stalls > 0 {
		return &setback{deck.CauseStalled, fmt.Sprintf("its %s gave no sign of life for %s, twice", k.duty.Role, patience)}
	}
	return nil
}

// retry sends the message of a failed turn again: at once after deckd's own restart, and after a plan limit once that has reset.
func (k *talk) retry(seat Seat, session deck.SessionDetail, failure deck.Event) error {
	k.seen(session)
	due, limited := k.Reset(k.ctx, session.Agent, failure)
	blameless := limited || failure.Text == deck.DeckdStopped || failure.Text == deck.StoppedSending
	switch {
	case limited && due.IsZero():
		due = failure.At.Add(unknownReset)
	case limited && !due.After(failure.At): // The provider still names the reset that was waited for.
		due = failure.At.Add(lateReset)
	case !blameless && seat.Retries >= maxRetries:
		return k.withdraw(seat, &setback{deck.CauseAgent, fmt.Sprintf("%s failed %d times: %s", session.Agent, seat.Retries+1, cmp.Or(failure.Text, session.Reason))})
	case !blameless:
		due = failure.At.Add(retryPause << seat.Retries)
	case !limited:
		due = session.Since.Add(clockTick) // Only a message from after the failure goes.
	}
	if limited && k.task.WaitsUntil.IsZero() {
		if settled := failure.At.Add(figuresLag); time.Now().Before(settled) {
			return k.pause(settled)
		}
		err := k.save(func(d *draft) {
			d.WaitsUntil, d.Reason = due.UTC(), session.Agent+" has reached its plan's limit"
			d.log("task.waiting", "%s, until %s", d.Reason, due.Local().Format(time.DateTime))
		})
		if err != nil {
			return err
		}
	}
	if limited {
		due = k.task.WaitsUntil // The plan's figures no longer name it once it has passed.
	}
	if time.Now().Before(due) {
		return k.pause(due)
	}
	return k.withdraw(seat, k.save(func(d *draft) {
		seat := k.seat(&d.Record)
		if seat.repeat(); !blameless {
			seat.Retries++
		}
		seat.Heard, d.WaitsUntil, d.Reason = max(seat.Heard, failure.N), time.Time{}, ""
		d.log(string(k.duty.Role)+".retried", "%s", failure.Text).Session = session.ID
	}))
}
