// Package notify sends alerts over HTTP: by Web Push, to ntfy topics and to webhooks.
package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"deckd/actors/alert"
	"deckd/actors/deck"
	"deckd/config/build"
)

const (
	maxURLBytes    = 4 << 10
	maxAnswerBytes = 4 << 10
)

// Sender is an alert.Sender. It keeps no connection between alerts.
type Sender struct {
	// Loopback refuses every address but this machine's own.
	Loopback bool
	// PushHosts are trusted as push services though they are private or use plain HTTP.
	PushHosts []string
	// Contact is the mailto: or https: address that push services are given.
	Contact string
}

// Check says why a channel cannot be used. No error quotes the URL, which is a secret.
func (s Sender) Check(channel alert.Channel) error {
	address, err := url.Parse(channel.URL)
	switch {
	case len(channel.URL) > maxURLBytes || len(channel.Token) > maxURLBytes:
		err = fmt.Errorf("a URL or a token has at most %d bytes", maxURLBytes)
	case err != nil || address.Hostname() == "" || address.Scheme != "https" && address.Scheme != "http":
		err = errors.New("the URL must be like https://host/path")
	case strings.ContainsFunc(channel.Token, func(r rune) bool { return r <= ' ' || r > '~' }):
		err = errors.New("a token takes no spaces, and only ASCII")
	case s.Loopback && !deck.IsLoopback(address.Hostname()):
		err = errOffMachine
	case channel.Kind == deck.PushChannel:
		err = s.checkPush(address, channel.Keys)
	case channel.Kind == deck.NtfyChannel:
		_, _, err = splitTopic(address)
	}
	if err != nil {
		return deck.Errorf(deck.Invalid, "%s", err)
	}
	return nil
}

// Send makes one try.
func (s Sender) Send(ctx context.Context, channel alert.Channel, letter alert.Letter) error {
	if err := s.Check(channel); err != nil { // The settings may have changed since it was added.
		return &alert.Refusal{Why: err.Error(), Final: true}
	}
	address, _ := url.Parse(channel.URL)
	prepare := map[deck.ChannelKind]func(*url.URL, alert.Channel, alert.Letter) (message, error){
		deck.PushChannel: s.push, deck.NtfyChannel: ntfy, deck.WebhookChannel: webhook,
	}[channel.Kind]
	m, err := prepare(address, channel, letter)
	if err != nil {
		return &alert.Refusal{Why: err.Error(), Final: true}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.to.String(), bytes.NewReader(m.body))
	if err != nil {
		return &alert.Refusal{Why: "the URL cannot be used", Final: true}
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "deckd/"+build.Version)
	if password, _ := address.User.Password(); address.User != nil {
		request.SetBasicAuth(address.User.Username(), password)
	}
	if channel.Token != "" {
		request.Header.Set("Authorization", "Bearer "+channel.Token)
	}
	for name, value := range m.header {
		request.Header.Set(name, value)
	}
	// A bare transport follows no redirect, and unlike a client puts no URL in its errors.
	response, err := s.transport(channel.Kind, address).RoundTrip(request)
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("it did not answer in time")
	}
	if refusal, guarded := errors.AsType[*alert.Refusal](err); guarded {
		return refusal // Without the address, which would tell a device what an internal name stands for.
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	return judge(response, channel.Kind)
}

type message struct {
	to     *url.URL
	header map[string]string
	body   []byte
}

// judge leaves the answer's body out of the error, since it may repeat the URL.
func judge(response *http.Response, kind deck.ChannelKind) error {
	status := response.StatusCode
	if status/100 == 2 {
		return nil
	}
	refusal := &alert.Refusal{
		Why:   strings.TrimSpace(fmt.Sprintf("it answered %d %s", status, http.StatusText(status))),
		Final: status < 500 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests,
		Gone:  kind == deck.PushChannel && (status == http.StatusNotFound || status == http.StatusGone),
	}
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31); err == nil {
		refusal.RetryAfter = time.Duration(seconds) * time.Second
	}
	var apple struct{ Reason string }
	switch {
	case refusal.Gone:
		refusal.Why += ", so the subscription is forgotten"
	case status/100 == 3:
		refusal.Why += ", and deckd follows no redirect"
	case kind == deck.PushChannel && json.NewDecoder(io.LimitReader(response.Body, maxAnswerBytes)).Decode(&apple) == nil && deck.ValidID(apple.Reason):
		if refusal.Why += ": " + deck.Clip(apple.Reason, 32); apple.Reason == "BadJwtToken" {
			refusal.Why += "; check this machine's clock, and set alerts.push_contact to an address of your own"
		}
	}
	return refusal
}
