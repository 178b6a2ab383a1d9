package deck

import "time"

// AlertKind says why a person is interrupted.
type AlertKind string

// The kinds of alert, the most pressing first.
const (
	AlertNeedsYou AlertKind = "needs_you" // a request or a dialog
	AlertFailed   AlertKind = "failed"
	AlertBudget   AlertKind = "budget"
	AlertWatchdog AlertKind = "watchdog"
	AlertFinished AlertKind = "finished"
	AlertTest     AlertKind = "test"
)

// Values lists every kind of alert.
func (AlertKind) Values() []AlertKind {
	return []AlertKind{AlertNeedsYou, AlertFailed, AlertBudget, AlertWatchdog, AlertFinished, AlertTest}
}

// Alert is one interruption, as a push, a webhook and the stream carry it.
type Alert struct {
	ID       string    `json:"id" doc:"The same on every channel and in every retry."`
	Kind     AlertKind `json:"kind" doc:"Of several, the most pressing."`
	Title    string    `json:"title"`
	Body     string    `json:"body"`
	Link     string    `json:"link" doc:"The page's fragment: #/request/ID, #/session/ID, #/tasks/ID or #/."`
	Tag      string    `json:"tag" doc:"An alert replaces an earlier one with the same tag."`
	Sessions int       `json:"sessions" doc:"How many sessions and tasks it tells of."`
	Session  string    `json:"session,omitempty" doc:"If it tells of one."`
	Request  string    `json:"request,omitempty" doc:"That session's oldest open request."`
	Task     string    `json:"task,omitempty" doc:"If it tells of one."`
	Requests int       `json:"requests" doc:"How many requests are open in all, for a badge."`
	Silent   bool      `json:"silent,omitempty" doc:"The device that receives it is muted."`
	At       time.Time `json:"at"`
}

// Urgent reports whether an agent waits for the person.
func (a Alert) Urgent() bool { return a.Kind == AlertNeedsYou }

// AlertMessage is an alert on a stream that asked for them. It repeats the last seq, and is never replayed.
type AlertMessage struct {
	Patch
	Alert Alert `json:"alert"`
}

// QuietHours hold alerts back every day. Without times there are none.
type QuietHours struct {
	From string `json:"from,omitempty" doc:"Such as 22:00."`
	To   string `json:"to,omitempty" doc:"Such as 07:30."`
	Zone string `json:"zone,omitempty" doc:"Such as Europe/Berlin; deckd's own by default."`
}

// AlertStatus says when and where alerts go at present.
type AlertStatus struct {
	Quiet        QuietHours `json:"quiet"`
	SnoozedUntil time.Time  `json:"snoozed_until,omitzero"`
	HeldUntil    time.Time  `json:"held_until,omitzero" doc:"When the snooze and quiet hours that are in force end."`
	Waiting      int        `json:"waiting" doc:"How many alerts wait for their grace period or for held_until."`
	Where        string     `json:"where" doc:"Where deckd takes the person to be, and why."`
	Loopback     bool       `json:"loopback,omitempty" doc:"deckd sends nothing off this machine."`
	Muted        []string   `json:"muted" doc:"The names of the muted devices."`
}

// ChannelKind is a way to deliver alerts.
type ChannelKind string

// The kinds of channel.
const (
	DesktopChannel ChannelKind = "desktop"
	PushChannel    ChannelKind = "push" // a browser's Web Push subscription
	NtfyChannel    ChannelKind = "ntfy"
	WebhookChannel ChannelKind = "webhook"
)

// Values lists every kind of channel.
func (ChannelKind) Values() []ChannelKind {
	return []ChannelKind{DesktopChannel, PushChannel, NtfyChannel, WebhookChannel}
}

// NewChannel is what a person gives to add an ntfy topic or a webhook.
type NewChannel struct {
	Kind   ChannelKind `json:"kind" doc:"ntfy or webhook."`
	URL    string      `json:"url" doc:"The topic's or the webhook's. It is never shown again."`
	Name   string      `json:"name,omitempty" doc:"The kind by default, with a number if that is taken."`
	Token  string      `json:"token,omitempty" doc:"Sent as a bearer token."`
	Only   []AlertKind `json:"only,omitempty" doc:"The kinds that it gets; all by default."`
	Always bool        `json:"always,omitempty" doc:"It gets alerts while the person is at the keyboard too."`
}

// Channel is a place that alerts go to. It holds no secret.
type Channel struct {
	ID        string      `json:"id"`
	Name      string      `json:"name" doc:"For push, the device's."`
	Kind      ChannelKind `json:"kind"`
	Target    string      `json:"target" doc:"The scheme and host of its URL, or the desktop's program."`
	Only      []AlertKind `json:"only,omitempty"`
	Always    bool        `json:"always,omitempty"`
	Queued    int         `json:"queued,omitempty"`
	SentAt    time.Time   `json:"sent_at,omitzero" doc:"Its last success in this run."`
	FailedAt  time.Time   `json:"failed_at,omitzero" doc:"Its last failure in this run."`
	LastError string      `json:"last_error,omitempty"`
}

// Failing reports whether the channel's last try failed.
func (c Channel) Failing() bool { return c.FailedAt.After(c.SentAt) }

// AddedChannel is a new channel, with a webhook's signing secret, which is shown only this once.
type AddedChannel struct {
	Channel
	Secret string `json:"secret,omitempty"`
}

// PushSubscription is what a browser's PushSubscription.toJSON() gives.
type PushSubscription struct {
	Endpoint       string   `json:"endpoint"`
	ExpirationTime *float64 `json:"expirationTime,omitempty" doc:"Ignored."`
	Keys           PushKeys `json:"keys"`
}

// PushKeys are a subscription's keys, in base64url.
type PushKeys struct {
	P256DH string `json:"p256dh"`
	Auth   string `json:"auth"`
}

// PushKey is the applicationServerKey that a browser subscribes with.
type PushKey struct {
	Key string `json:"key" doc:"In base64url."`
}

// DeviceAlerts is how one device is alerted.
type DeviceAlerts struct {
	Muted bool     `json:"muted" doc:"Its page plays no chime, and its pushes are silent."`
	Push  *Channel `json:"push,omitempty" doc:"Absent unless it is subscribed."`
}

// AlertPolicy is the part of the settings that says when alerts go and what they hold.
type AlertPolicy struct {
	Grace time.Duration
	// AwayAfter is how long without a sign of the person means that they have left.
	AwayAfter time.Duration
	// FollowUp is how long an alert that was given at the keyboard waits before it goes to the phone; zero means never.
	FollowUp time.Duration
	// Titles names sessions by their titles, and Details adds commands, errors and replies.
	Titles, Details bool
}
