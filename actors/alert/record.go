package alert

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"deckd/actors/deck"
)

// Store keeps this machine's Record, which at first is the zero value.
type Store interface {
	Alerts(ctx context.Context) (Record, error)
	SetAlerts(ctx context.Context, record Record) error
}

// Record is all that is stored of alerts. It holds secrets.
type Record struct {
	Quiet        deck.QuietHours `json:"quiet,omitzero"`
	SnoozedUntil time.Time       `json:"snoozed_until,omitzero"`
	Channels     []Channel       `json:"channels,omitempty"`
	Muted        map[string]bool `json:"muted,omitempty"`    // by device id
	PushKey      []byte          `json:"push_key,omitempty"` // a private P-256 key
	Owed         []Owed          `json:"owed,omitempty"`
}

// Channel is a deck.Channel with its secrets.
type Channel struct {
	ID string `json:"id"`
	deck.NewChannel
	Secret string        `json:"secret,omitempty"` // signs a webhook
	Device string        `json:"device,omitempty"` // owns a push subscription
	Keys   deck.PushKeys `json:"keys,omitzero"`
}

func (r Record) channel(id string) (Channel, bool) {
	if i := slices.IndexFunc(r.Channels, func(c Channel) bool { return c.ID == id }); i >= 0 {
		return r.Channels[i], true
	}
	return Channel{}, false
}

func (r *Record) drop(unwanted func(Channel) bool) {
	r.Channels = slices.DeleteFunc(r.Channels, unwanted)
}

func (a *Alerts) stored() Record {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.record
}

// change edits a copy of the record, which takes effect once it is stored.
func (a *Alerts) change(ctx context.Context, edit func(*Record) error) error {
	a.writing.Lock()
	defer a.writing.Unlock()
	record := a.withoutStrangers(a.stored())
	if err := edit(&record); err != nil {
		return err
	}
	if err := a.Store.SetAlerts(ctx, record); err != nil {
		return fmt.Errorf("store alerts: %w", err)
	}
	a.adopt(record)
	return nil
}

func (a *Alerts) adopt(record Record) {
	hours, _, _ := parseQuiet(record.Quiet) // They were checked when they were set.
	if a.Workers != nil {
		a.Workers.OfferAlerts(record.kinds())
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	a.record, a.quiet = record, hours
	maps.DeleteFunc(a.couriers, func(id string, _ *courier) bool {
		_, exists := record.channel(id)
		return !exists && id != desktop.ID
	})
}

// withoutStrangers returns a copy that lacks whatever belongs to a device which is gone.
func (a *Alerts) withoutStrangers(record Record) Record {
	muted := map[string]bool{}
	for id := range record.Muted {
		if _, exists := a.Device(id); exists {
			muted[id] = true
		}
	}
	record.Muted, record.Channels = muted, slices.Clone(record.Channels)
	record.drop(func(c Channel) bool { return !a.admitted(c) })
	return record
}

func (a *Alerts) admitted(channel Channel) bool {
	if channel.Kind != deck.PushChannel {
		return true
	}
	device, exists := a.Device(channel.Device)
	return exists && device.Scope.Includes(deck.ScopeView)
}
