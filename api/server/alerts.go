package server

import (
	"fmt"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/api/ops"
)

func (r *run) routeAlerts() {
	status := func(c *call, err error) (deck.AlertStatus, error) {
		if err != nil {
			return deck.AlertStatus{}, err
		}
		return r.Alerts.Status(c.ctx), nil
	}
	handle(r, ops.GetAlerts, func(c *call, _ ops.None) (deck.AlertStatus, error) { return status(c, nil) })
	handle(r, ops.SnoozeAlerts, func(c *call, in ops.Snooze) (deck.AlertStatus, error) {
		c.detail = (time.Duration(in.Seconds) * time.Second).String()
		return status(c, r.Alerts.Snooze(c.ctx, in.Seconds))
	})
	handle(r, ops.SetQuietHours, func(c *call, in deck.QuietHours) (deck.AlertStatus, error) {
		if c.detail = "none"; in.From+in.To != "" {
			c.detail = deck.Line(in.From+" to "+in.To+" "+in.Zone, deck.NameLimit)
		}
		return status(c, r.Alerts.SetQuiet(c.ctx, in))
	})
	handle(r, ops.MuteDevice, func(c *call, in ops.DeviceMute) (deck.DeviceAlerts, error) {
		device, err := r.Gate.Find(in.ID)
		if err == nil {
			c.target = device.Name
			err = r.mute(c, device.ID, in.Mute)
		}
		return r.Alerts.OfDevice(device.ID), err
	})
	r.routeChannels()
	r.routeOwnAlerts()
}

func (r *run) mute(c *call, device string, in ops.Mute) error {
	c.detail = fmt.Sprint("muted: ", in.Muted)
	return r.Alerts.Mute(c.ctx, device, in.Muted)
}

func (r *run) routeChannels() {
	// The audit log gets nothing that the caller wrote, which may be a secret URL.
	audited := func(c *call, channel deck.Channel) {
		c.target, c.detail = channel.Name, strings.TrimSpace(string(channel.Kind)+" "+channel.Target)
	}
	read(r, ops.ListChannels, r.Alerts.Channels)
	handle(r, ops.AddChannel, func(c *call, in deck.NewChannel) (deck.AddedChannel, error) {
		added, err := r.Alerts.Add(c.ctx, in)
		audited(c, added.Channel)
		return added, err
	})
	handle(r, ops.RemoveChannel, func(c *call, in ops.ChannelRef) (deck.Channel, error) {
		channel, err := r.Alerts.Remove(c.ctx, in.ID)
		audited(c, channel)
		return channel, err
	})
	handle(r, ops.TestChannel, func(c *call, in ops.ChannelRef) (deck.Channel, error) {
		channel, err := r.Alerts.Test(c.ctx, in.ID)
		audited(c, channel)
		return channel, err
	})
}

func (r *run) routeOwnAlerts() {
	handle(r, ops.GetPushKey, func(c *call, _ ops.None) (deck.PushKey, error) {
		key, err := r.Alerts.PushKey(c.ctx)
		return deck.PushKey{Key: key}, err
	})
	handleOwn(r, ops.MyAlerts, func(*call, ops.None) error { return nil })
	handleOwn(r, ops.MuteMe, func(c *call, in ops.Mute) error { return r.mute(c, c.By.Device, in) })
	handleOwn(r, ops.SubscribePush, func(c *call, in deck.PushSubscription) error { return r.Alerts.Subscribe(c.ctx, c.By.Device, in) })
	handleOwn(r, ops.UnsubscribePush, func(c *call, _ ops.None) error { return r.Alerts.Unsubscribe(c.ctx, c.By.Device) })
	handleOwn(r, ops.TestPush, func(c *call, _ ops.None) error { return r.Alerts.TestPush(c.ctx, c.By.Device) })
}

// handleOwn adds an operation on the calling device, which returns how that is alerted afterwards.
func handleOwn[In any](r *run, op ops.Op[In, deck.DeviceAlerts], serve func(*call, In) error) {
	handle(r, op, func(c *call, in In) (deck.DeviceAlerts, error) {
		if c.By.Device == "" {
			return deck.DeviceAlerts{}, deck.Errorf(deck.Invalid, "this is for a device; the Unix socket is none")
		}
		err := serve(c, in)
		of := r.Alerts.OfDevice(c.By.Device)
		if of.Push != nil && c.detail == "" {
			c.detail = of.Push.Target
		}
		return of, err
	})
}
