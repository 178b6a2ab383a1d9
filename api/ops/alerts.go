package ops

import "deckd/actors/deck"

// ChannelRef names a channel by id or name.
type ChannelRef struct {
	ID string `json:"-" path:"id"`
}

// Snooze holds alerts back for a while.
type Snooze struct {
	Seconds int `json:"seconds" doc:"At most a week; 0 ends the snooze."`
}

// Mute silences a device, or lets it sound again.
type Mute struct {
	Muted bool `json:"muted"`
}

// DeviceMute is Mute for a device that is named by id or name.
type DeviceMute struct {
	ID string `json:"-" path:"id"`
	Mute
}

// The operations on alerts.
var (
	GetAlerts = declare[None, deck.AlertStatus](Spec{
		Name: "getAlerts", Route: "GET /v1/alerts", Scope: deck.ScopeView, Agent: true,
		Doc: "Show the quiet hours, the snooze, and where deckd takes the person to be.",
	})
	SnoozeAlerts = declare[Snooze, deck.AlertStatus](Spec{
		Name: "snoozeAlerts", Route: "PUT /v1/alerts/snooze", Scope: deck.ScopeAnswer, Audited: true,
		Doc: "Hold all alerts back for a while. What still waits is delivered afterwards.",
	})
	SetQuietHours = declare[deck.QuietHours, deck.AlertStatus](Spec{
		Name: "setQuietHours", Route: "PUT /v1/alerts/quiet", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Set the hours in which alerts are held back every day, or with no times remove them.",
	})
	ListChannels = declare[None, []deck.Channel](Spec{
		Name: "listChannels", Route: "GET /v1/alerts/channels", Scope: deck.ScopeAdmin,
		Doc: "List the places that alerts go to, each with its last success and failure.",
	})
	AddChannel = declare[deck.NewChannel, deck.AddedChannel](Spec{
		Name: "addChannel", Route: "POST /v1/alerts/channels", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Send alerts to an ntfy topic or a webhook.",
	})
	RemoveChannel = declare[ChannelRef, deck.Channel](Spec{
		Name: "removeChannel", Route: "DELETE /v1/alerts/channels/{id}", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Stop sending alerts to a topic, a webhook or a device's push subscription.",
	})
	TestChannel = declare[ChannelRef, deck.Channel](Spec{
		Name: "testChannel", Route: "POST /v1/alerts/channels/{id}/test", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Send a test alert to a channel now. 503 says why it did not arrive.",
	})
	MuteDevice = declare[DeviceMute, deck.DeviceAlerts](Spec{
		Name: "muteDevice", Route: "PUT /v1/devices/{id}/mute", Scope: deck.ScopeAdmin, Audited: true,
		Doc: "Silence a device's chimes and pushes, or let them sound again.",
	})

	MyAlerts = declare[None, deck.DeviceAlerts](Spec{
		Name: "myAlerts", Route: "GET /v1/me/alerts", Scope: deck.ScopeView,
		Doc: "Say whether the calling device is muted and subscribed.",
	})
	MuteMe = declare[Mute, deck.DeviceAlerts](Spec{
		Name: "muteMe", Route: "PUT /v1/me/mute", Scope: deck.ScopeView, Audited: true,
		Doc: "Silence the calling device's chimes and pushes, or let them sound again.",
	})
	GetPushKey = declare[None, deck.PushKey](Spec{
		Name: "pushKey", Route: "GET /v1/push/key", Scope: deck.ScopeView,
		Doc: "Get the public key that a browser subscribes to Web Push with.",
	})
	SubscribePush = declare[deck.PushSubscription, deck.DeviceAlerts](Spec{
		Name: "subscribePush", Route: "PUT /v1/me/push", Scope: deck.ScopeView, Audited: true,
		Doc: "Set the calling device's Web Push subscription, in place of any earlier one.",
	})
	UnsubscribePush = declare[None, deck.DeviceAlerts](Spec{
		Name: "unsubscribePush", Route: "DELETE /v1/me/push", Scope: deck.ScopeView, Audited: true,
		Doc: "Forget the calling device's Web Push subscription.",
	})
	TestPush = declare[None, deck.DeviceAlerts](Spec{
		Name: "testPush", Route: "POST /v1/me/push/test", Scope: deck.ScopeView, Audited: true,
		Doc: "Push a test alert to the calling device now. 503 says why its push service did not take it.",
	})
)
