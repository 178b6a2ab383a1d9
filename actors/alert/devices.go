package alert

import (
	"context"
	"crypto/ecdh"
	"crypto/rand"
	"encoding/base64"

	"deckd/actors/deck"
)

// subscriptionID stays the same when a device subscribes anew, and so does its count of tests.
func subscriptionID(device string) string { return "push-" + device }

// OfDevice says how a device is alerted.
func (a *Alerts) OfDevice(device string) deck.DeviceAlerts {
	of := deck.DeviceAlerts{Muted: a.stored().Muted[device]}
	if channel, err := a.find(subscriptionID(device)); err == nil {
		of.Push = new(a.describe(channel))
	}
	return of
}

// Mute silences a device, or lets it sound again.
func (a *Alerts) Mute(ctx context.Context, device string, muted bool) error {
	return a.change(ctx, func(r *Record) error {
		if r.Muted[device] = true; !muted {
			delete(r.Muted, device)
		}
		return nil
	})
}

// PushKey returns the public key for subscriptions. The pair is made when it is first asked for.
func (a *Alerts) PushKey(ctx context.Context) (string, error) {
	if a.stored().PushKey == nil {
		err := a.change(ctx, func(r *Record) error {
			key, err := ecdh.P256().GenerateKey(rand.Reader)
			if err == nil && r.PushKey == nil {
				r.PushKey = key.Bytes()
			}
			return err
		})
		if err != nil {
			return "", err
		}
	}
	key, err := ecdh.P256().NewPrivateKey(a.stored().PushKey)
	if err != nil {
		return "", err
	}
	return base64.RawURLEncoding.EncodeToString(key.PublicKey().Bytes()), nil
}

// Subscribe sets a device's push subscription. A browser that comes back as another device takes its endpoint along.
func (a *Alerts) Subscribe(ctx context.Context, device string, subscription deck.PushSubscription) error {
	channel := Channel{
		ID: subscriptionID(device), NewChannel: deck.NewChannel{Kind: deck.PushChannel, URL: subscription.Endpoint},
		Device: device, Keys: subscription.Keys,
	}
	if err := a.Sender.Check(channel); err != nil {
		return err
	}
	if _, err := a.PushKey(ctx); err != nil {
		return err
	}
	return a.change(ctx, func(r *Record) error {
		r.drop(func(c Channel) bool { return c.Device == device || c.samePush(channel) })
		r.Channels = append(r.Channels, channel)
		return nil
	})
}

func (c Channel) samePush(other Channel) bool {
	return c.Kind == other.Kind && c.URL == other.URL && c.Keys == other.Keys
}

// Unsubscribe forgets a device's push subscription, if it has one.
func (a *Alerts) Unsubscribe(ctx context.Context, device string) error {
	return a.change(ctx, func(r *Record) error {
		r.drop(func(c Channel) bool { return c.ID == subscriptionID(device) })
		return nil
	})
}

// TestPush pushes a test alert to a device.
func (a *Alerts) TestPush(ctx context.Context, device string) error {
	_, err := a.Test(ctx, subscriptionID(device))
	if deck.CodeOf(err) == deck.NotFound {
		return deck.Errorf(deck.NotFound, "this device has no push subscription")
	}
	return err
}

// Revoked forgets the subscription and the mute of a device that is gone.
func (a *Alerts) Revoked(device deck.Device) {
	record := a.stored()
	if _, subscribed := record.channel(subscriptionID(device.ID)); !subscribed && !record.Muted[device.ID] {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), storeTimeout)
	defer cancel()
	// Nothing is pushed to it even if this fails, since each try asks for the device.
	if err := a.Unsubscribe(ctx, device.ID); err != nil {
		a.Log.Warn("could not forget a push subscription", "error", err)
	}
}
