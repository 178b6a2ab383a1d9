package session

import (
	"context"
	"time"

	"deckd/actors/deck"
)

// confirmPatience is how long Send waits for a message that is under way, so that it can say delivered.
const confirmPatience = 5 * time.Second

// Send queues a message's text and images, and returns it as delivered if the agent takes it at once.
func (s *Sessions) Send(ctx context.Context, command deck.Command, name string, message deck.Message) (deck.Message, error) {
	if err := message.Check(); err != nil {
		return deck.Message{}, err
	}
	now := time.Now().Truncate(time.Microsecond).UTC()
	key := deck.NewID(now)
	if command.Key != "" {
		key = command.Key
	}
	message.ID, message.Status, message.By, message.At = "m"+deck.Digest(command.By.Name, key)[:10], deck.MessageQueued, command.By.Name, now
	found, _, err := s.command(ctx, name, queued{ctx, message})
	for deadline := now.Add(confirmPatience); err == nil; time.Sleep(5 * time.Millisecond) {
		underWay := s.couriers.busy(found.ID) // First, since a courier leaves only after its last commit.
		if found, err = s.Find(ctx, found.ID); err == nil {
			message = find(found.Messages, message)
			behind := message.Status == deck.MessageQueued && found.Queued > 1 && !message.Steer
			if message.Status.Settled() || behind || !underWay || time.Now().After(deadline) {
				break
			}
		}
	}
	return message, err
}

func find(messages []deck.Message, wanted deck.Message) deck.Message {
	for _, message := range messages {
		if message.ID == wanted.ID {
			return message
		}
	}
	return wanted
}

type queued struct {
	ctx     context.Context
	message deck.Message
}

func (m queued) handle(d *draft) error {
	view := d.state.View("")
	switch _, repeat := d.state.Message(m.message.ID); {
	case m.ctx.Err() != nil:
		return busy
	case repeat:
	case view.State == deck.Ended:
		return deck.Errorf(deck.Conflict, "session %s has ended", d.id)
	case !d.state.Can(deck.CanSend) && view.Pane.Terminal != "" && d.sessions.keyboard(&view) == "":
		return deck.Errorf(deck.Conflict, "deckd cannot tell what would read its keys in a %s session, so it types nothing there; use `deckctl attach %s`", view.Agent, d.id)
	case !d.state.Can(deck.CanSend) && !d.sessions.types(&view):
		return deck.Errorf(deck.Conflict, "session %s is out of deckd's reach; type in its terminal, and see `deckctl doctor`", d.id)
	case m.message.Steer && !d.state.Can(deck.CanSteer):
		return deck.Errorf(deck.Conflict, "session %s cannot be steered; send the message for the end of its turn", d.id)
	case view.Queued >= deck.MaxQueuedMessages:
		return deck.Errorf(deck.Conflict, "session %s already has %d queued messages", d.id, view.Queued)
	default:
		d.apply(deck.Event{Kind: deck.KindMessage, Message: &m.message, By: m.message.By})
	}
	return nil
}

// Cancel takes a message out of the queue.
func (s *Sessions) Cancel(ctx context.Context, command deck.Command, name, id string) (deck.Message, error) {
	_, r, err := s.command(ctx, name, cancelled{command, id})
	return r.message, err
}

type cancelled struct {
	command deck.Command
	id      string
}

func (m cancelled) handle(d *draft) error {
	message, err := d.queuedMessage(m.id)
	if err != nil {
		return err
	}
	if message.Status == deck.MessageQueued { // Otherwise its reason tells whether a stop has returned it to its sender.
		message.Status, message.Reason = deck.MessageCancelled, "cancelled by "+m.command.By.Name
		d.mark(message)
	}
	d.result.message = message
	return nil
}

// queuedMessage finds one that is queued or was cancelled.
func (d *draft) queuedMessage(id string) (deck.Message, error) {
	message, known := d.state.Message(id)
	switch {
	case !known:
		return message, deck.Errorf(deck.NotFound, "session %s has no message %q", d.id, deck.Line(id, deck.NameLimit))
	case message.Status != deck.MessageQueued && message.Status != deck.MessageCancelled:
		return message, deck.Errorf(deck.Conflict, "message %s has left the queue: it is %s", id, message.Status)
	}
	return message, nil
}

// mark records a message's new status.
func (d *draft) mark(message deck.Message) {
	d.apply(deck.Event{Kind: deck.KindMessage, Message: progress(message)})
}

func progress(m deck.Message) *deck.Message {
	return &deck.Message{ID: m.ID, Status: m.Status, Route: m.Route, Reason: deck.Line(m.Reason, 2*deck.SummaryLimit)}
}

// carry lets the reply to a hook take the next message along.
func (m *reported) carry(d *draft) {
	if !m.Live || m.Carrier.Route.Name == "" || d.state.Shown() == deck.Waiting || !d.state.Live() || d.state.InChat() || d.state.Budget.State == deck.BudgetExceeded {
		return
	}
	// Where a message can be typed, only one that steers goes this way.
	if message, ok := d.state.Queued(m.Carrier.SteerOnly); ok && (m.Carrier.SteerOnly || !d.sessions.types(new(d.state.View("")))) {
		message.Status, message.Route, message.Reason = deck.MessageSending, m.Carrier.Route, ""
		d.apply(deck.Event{Kind: deck.KindMessage, Message: progress(message), Status: deck.Working})
		d.result.directive.Message = message.Text
	}
}
