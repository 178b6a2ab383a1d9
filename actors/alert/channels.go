package alert

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
)

const (
	maxChannels = 32 // of ntfy and webhooks; a device has at most one subscription
	// testsPerMinute keeps a device from using deckd to flood an endpoint.
	testsPerMinute = 6
	// SecretPrefix marks a webhook's signing key, as the Standard Webhooks libraries expect.
	SecretPrefix = "whsec_"
)

var desktop = Channel{ID: "desktop", NewChannel: deck.NewChannel{Kind: deck.DesktopChannel, Name: "desktop"}}

// Channels lists the places that alerts go to.
func (a *Alerts) Channels() []deck.Channel {
	channels := []deck.Channel{}
	for _, channel := range a.all() {
		channels = append(channels, a.describe(channel))
	}
	return channels
}

// all gives each subscription its device's present name.
func (a *Alerts) all() (channels []Channel) {
	if a.Desktop.Program() != "" {
		channels = append(channels, desktop)
	}
	for _, channel := range a.stored().Channels {
		if device, exists := a.Device(channel.Device); exists {
			channel.Name = device.Name
		}
		channels = append(channels, channel)
	}
	return channels
}

func (a *Alerts) describe(channel Channel) deck.Channel {
	shown := deck.Channel{ID: channel.ID, Name: channel.Name, Kind: channel.Kind, Only: channel.Only, Always: channel.Always}
	if channel.Kind == deck.DesktopChannel {
		shown.Target = a.Desktop.Program()
	} else if address, err := url.Parse(channel.URL); err == nil {
		shown.Target = address.Scheme + "://" + address.Host
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if c := a.couriers[channel.ID]; c != nil {
		shown.Queued, shown.SentAt, shown.FailedAt, shown.LastError = len(c.queue), c.sentAt, c.failedAt, c.lastError
	}
	return shown
}

func (a *Alerts) find(name string) (Channel, error) {
	channels := a.all()
	for _, matches := range []func(Channel) bool{
		func(c Channel) bool { return c.ID == name },
		func(c Channel) bool { return c.Name == name && c.Kind != deck.PushChannel },
		func(c Channel) bool { return c.Name == name },
	} {
		if i := slices.IndexFunc(channels, matches); i >= 0 {
			return channels[i], nil
		}
	}
	// The name is not repeated, since a person may have given the secret URL.
	return Channel{}, deck.Errorf(deck.NotFound, "no channel has that id or name; `deckctl alerts` lists them")
}

// Add adds an ntfy topic or a webhook.
func (a *Alerts) Add(ctx context.Context, asked deck.NewChannel) (deck.AddedChannel, error) {
	asked.URL, asked.Token = strings.TrimSpace(asked.URL), strings.TrimSpace(asked.Token)
	channel := Channel{ID: newChannelID(), NewChannel: asked}
	if err := a.check(channel); err != nil {
		return deck.AddedChannel{}, err
	}
	if asked.Kind == deck.WebhookChannel {
		key := make([]byte, 32)
		_, _ = rand.Read(key) // It never fails.
		channel.Secret = SecretPrefix + base64.StdEncoding.EncodeToString(key)
	}
	err := a.change(ctx, func(r *Record) error {
		taken := map[string]bool{desktop.Name: true}
		for _, other := range r.Channels {
			if other.URL == asked.URL {
				return deck.Errorf(deck.Conflict, "channel %s has that URL already; remove it to change it", other.ID)
			}
			if other.Kind != deck.PushChannel {
				taken[other.Name] = true
			}
		}
		if len(taken) > maxChannels {
			return deck.Errorf(deck.Invalid, "there are %d channels already; remove one", maxChannels)
		}
		if taken[asked.Name] {
			return deck.Errorf(deck.Conflict, "a channel named %q exists; choose another name or remove it", asked.Name)
		}
		for n := 1; channel.Name == "" || taken[channel.Name]; n++ {
			if channel.Name = string(asked.Kind); n > 1 {
				channel.Name += fmt.Sprint("-", n)
			}
		}
		r.Channels = append(r.Channels, channel)
		return nil
	})
	if err != nil {
		return deck.AddedChannel{}, err
	}
	return deck.AddedChannel{Channel: a.describe(channel), Secret: channel.Secret}, nil
}

func newChannelID() string { return "c" + strings.ToLower(rand.Text()[:10]) }

func (a *Alerts) check(channel Channel) error {
	switch {
	case channel.Kind != deck.NtfyChannel && channel.Kind != deck.WebhookChannel:
		return deck.Errorf(deck.Invalid, "kind must be ntfy or webhook; a browser subscribes to push in the page")
	case channel.Name != "" && !deck.ValidID(channel.Name):
		return deck.Errorf(deck.Invalid, "a channel's name takes up to %d letters, digits and -_.:", deck.NameLimit)
	case len(channel.Only) > len(verbs) || slices.ContainsFunc(channel.Only, func(kind deck.AlertKind) bool { return verbs[kind].one == "" }):
		return deck.Errorf(deck.Invalid, "only takes needs_you, failed, budget, watchdog and finished, each once")
	}
	return a.Sender.Check(channel)
}

// Remove forgets a channel, with all that waits for it.
func (a *Alerts) Remove(ctx context.Context, name string) (deck.Channel, error) {
	channel, err := a.find(name)
	if err != nil {
		return deck.Channel{}, err
	}
	if channel.Kind == deck.DesktopChannel {
		return deck.Channel{}, deck.Errorf(deck.Invalid, "to turn desktop notifications off, set alerts.desktop = false in config.toml")
	}
	return a.describe(channel), a.change(ctx, func(r *Record) error {
		r.drop(func(c Channel) bool { return c.ID == channel.ID })
		return nil
	})
}

// Test sends a test alert at once, whatever holds others back.
func (a *Alerts) Test(ctx context.Context, name string) (deck.Channel, error) {
	channel, err := a.find(name)
	if err != nil {
		return deck.Channel{}, err
	}
	now := time.Now()
	if !a.mayTest(channel.ID, now) {
		return a.describe(channel), deck.Errorf(deck.TooMany, "a channel takes %d tests a minute; try again later", testsPerMinute)
	}
	alert := deck.Alert{Kind: deck.AlertTest, Title: "Test from deckd", Body: "Alerts from " + clean(a.Machine, nameLimit) + " arrive here.", Link: "#/", Tag: "test"}
	if err = a.send(ctx, channel, a.stamp(alert, deck.NewID(now))); err != nil {
		err = deck.Errorf(deck.Unavailable, "the test did not reach %s: %s", channel.Name, clean(err.Error(), 2*deck.SummaryLimit))
	}
	return a.describe(channel), err
}

type test struct {
	channel string
	at      time.Time
}

func (a *Alerts) mayTest(channel string, now time.Time) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.tests = slices.DeleteFunc(a.tests, func(t test) bool { return now.Sub(t.at) >= time.Minute })
	count := 0
	for _, t := range a.tests {
		if t.channel == channel {
			count++
		}
	}
	if count < testsPerMinute {
		a.tests = append(a.tests, test{channel, now})
	}
	return count < testsPerMinute
}
