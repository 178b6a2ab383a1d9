package alert

import (
	"context"
	"errors"
	"slices"
	"time"

	"deckd/actors/deck"
)

const (
	sendTimeout  = 8 * time.Second
	firstRetry   = 2 * time.Second
	slowestRetry = 5 * time.Minute
	// Lifetime is how long an alert is worth delivering.
	Lifetime = time.Hour
)

// Letter is an alert with all that a Sender needs.
type Letter struct {
	deck.Alert
	URL     string `json:"url"`
	Machine string `json:"machine"`
	PushKey []byte `json:"-"`
}

// Sender reaches the channels that lie beyond this machine. Its errors hold no secret.
type Sender interface {
	// Check says why a channel cannot be used, without sending anything.
	Check(channel Channel) error
	Send(ctx context.Context, channel Channel, letter Letter) error
}

// Refusal is a failure that says what a repeat would bring. Any other is worth a retry.
type Refusal struct {
	Why string
	// Final gives up the alert, and Gone the push subscription too.
	Final, Gone bool
	RetryAfter  time.Duration
}

func (r *Refusal) Error() string { return r.Why }

// parcel is an alert on its way. It is worded anew for each try, so that it leaves out what has been answered.
type parcel struct {
	id      string
	needs   []*need
	expires time.Time
}

// courier is a channel's life in this run. Its queue holds the parcel that is being tried, and one into which all later news merges.
type courier struct {
	queue            []parcel
	sentAt, failedAt time.Time
	lastError        string
}

// courierOf needs a.mu.
func (a *Alerts) courierOf(channel string) *courier {
	if a.couriers[channel] == nil {
		a.couriers[channel] = &courier{}
	}
	return a.couriers[channel]
}

func (r *run) post(channels []Channel, id string, needs []*need) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, channel := range channels {
		wanted := slices.DeleteFunc(slices.Clone(needs), func(n *need) bool { return !channel.wants(n.kind) })
		if len(wanted) == 0 {
			continue
		}
		c := r.courierOf(channel.ID)
		if len(c.queue) == 2 {
			wanted, c.queue = append(slices.DeleteFunc(c.queue[1].needs, isGone), wanted...), c.queue[:1]
		}
		if c.queue = append(c.queue, parcel{id, wanted, wallClock().Add(Lifetime)}); len(c.queue) == 1 {
			r.deliveries.Go(func() { r.deliver(channel.ID, c) })
		}
	}
}

// deliver runs while a channel has a queue.
func (r *run) deliver(id string, c *courier) {
	for backoff, more := firstRetry, true; more; {
		var p parcel
		r.locked(func() { p = c.queue[0] })
		channel, exists := r.stored().channel(id)
		alert, wanted := r.word(p.id, p.needs)
		if exists && wanted && r.ctx.Err() == nil && wallClock().Before(p.expires) {
			if until := r.heldUntil(); !until.IsZero() {
				r.locked(func() { c.queue[0].expires = until.Add(Lifetime) })
				deck.Sleep(r.ctx, min(time.Until(until), holdCheck))
				continue
			}
			err := r.send(r.ctx, channel, alert)
			if refusal := refusalOf(err); err != nil && !refusal.Final {
				deck.Sleep(r.ctx, min(max(backoff, refusal.RetryAfter), Lifetime))
				backoff = min(2*backoff, slowestRetry)
				continue
			}
			backoff = firstRetry
		}
		r.locked(func() {
			c.queue = slices.Delete(c.queue, 0, 1)
			more = len(c.queue) > 0
		})
	}
}

func refusalOf(err error) Refusal {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return *refusal
	}
	return Refusal{}
}

// send makes one try, and records how it went.
func (a *Alerts) send(ctx context.Context, channel Channel, alert deck.Alert) error {
	err := a.hand(ctx, channel, alert)
	why, isNew := "", false
	if err != nil {
		why = clean(err.Error(), 2*deck.SummaryLimit)
	}
	a.locked(func() {
		c := a.courierOf(channel.ID)
		if err == nil {
			c.sentAt = time.Now().UTC()
			return
		}
		isNew = why != c.lastError || c.sentAt.After(c.failedAt)
		c.failedAt, c.lastError = time.Now().UTC(), why
	})
	if isNew && ctx.Err() == nil {
		a.Log.Warn("an alert did not arrive", "channel", channel.ID, "kind", channel.Kind, "error", why)
	}
	if refusalOf(err).Gone {
		// By its endpoint, since the device may have subscribed anew meanwhile.
		if err := a.change(ctx, func(r *Record) error { r.drop(channel.samePush); return nil }); err != nil {
			a.Log.Warn("could not forget a push subscription", "error", err)
		}
	}
	return err
}

func (a *Alerts) hand(ctx context.Context, channel Channel, alert deck.Alert) error {
	if channel.Kind == deck.DesktopChannel {
		ctx, cancel := context.WithTimeout(ctx, deskTimeout)
		defer cancel()
		return a.Desktop.Show(ctx, alert)
	}
	if !a.admitted(channel) {
		return &Refusal{Why: "its device may no longer read", Final: true, Gone: true}
	}
	ctx, cancel := context.WithTimeout(ctx, sendTimeout)
	defer cancel()
	record := a.stored()
	alert.Silent = record.Muted[channel.Device]
	return a.Sender.Send(ctx, channel, Letter{Alert: alert, URL: a.PageURL() + "/" + alert.Link, Machine: a.Machine, PushKey: record.PushKey})
}
