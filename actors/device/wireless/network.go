package wireless

import (
	"context"
	"errors"
	"net/http"
	"time"

	"deckd/actors/deck"
)

const (
	maxSSID, maxPassword = 32, 64
	resultPatience       = 5 * time.Second
	joinPatience         = 45 * time.Second
)

// NetStatus is a board's word on its network.
type NetStatus struct {
	Joining, Joined bool
	IP              string
	// Trouble says why it could not join.
	Trouble string
}

// Net takes a board's word on its network.
func (s *Session) Net(status NetStatus) {
	select {
	case s.news <- status:
	default: // Nobody waits for it.
	}
}

var errNoWifiConfig = errors.New("the board takes no network by Deck Link")

// SetWifi gives the board on the cable its network, and returns once it has joined.
func (b *Board) SetWifi(ctx context.Context, settings deck.WifiSettings) (outcome deck.WifiOutcome, err error) {
	seat, health := b.seated(), b.link.Health()
	switch {
	case settings.Forget && settings != deck.WifiSettings{Forget: true}:
		return outcome, deck.Errorf(deck.Invalid, "forget goes without a network")
	case !settings.Forget && (settings.SSID == "" || len(settings.SSID) > maxSSID):
		return outcome, deck.Errorf(deck.Invalid, "a network's name has 1 to %d bytes", maxSSID)
	case len(settings.Password) > maxPassword:
		return outcome, deck.Errorf(deck.Invalid, "a Wi-Fi password has at most %d bytes", maxPassword)
	case !HasCable(b.link.Device().Hardware.Address) || seat != nil && seat.call != nil:
		return outcome, deck.Errorf(deck.Conflict, "a Wi-Fi password goes only over a cable; plug the board in")
	case health.State == deck.LinkOff || health.State == deck.LinkReleased:
		return outcome, deck.Errorf(deck.Conflict, "the board's link is %s; `deckctl devices` says why", health.State)
	case !b.setting.TryLock():
		return outcome, deck.Errorf(deck.Conflict, "the board is being given a network already")
	}
	defer b.setting.Unlock()
	ctx, cancel := context.WithTimeoutCause(ctx, joinPatience, errors.New("the board did not say in time that it has joined"))
	defer cancel()
	if err = errNoWifiConfig; seat != nil {
		outcome.IP, err = seat.setWifi(ctx, settings)
	}
	if errors.Is(err, errNoWifiConfig) && !settings.Forget {
		outcome.Improv, err = true, b.improv(ctx, settings)
	}
	if err != nil {
		return deck.WifiOutcome{}, deck.Errorf(deck.Unavailable, "%v", err)
	}
	outcome.Certified = b.serial() != ""
	return outcome, nil
}

func (s *Session) setWifi(ctx context.Context, settings deck.WifiSettings) (ip string, err error) {
	if s.Serial() == "" { // It may have been refused one before deckd was exposed.
		if err := s.wire.Welcome(); err != nil {
			return "", err
		}
	}
	for len(s.news) > 0 {
		<-s.news
	}
	asking, cancel := context.WithTimeout(ctx, resultPatience)
	defer cancel()
	switch code, err := s.wire.Wifi(asking, settings); {
	case code == http.StatusNotImplemented || errors.Is(err, context.DeadlineExceeded):
		return "", errNoWifiConfig
	case err != nil:
		return "", err
	case code != http.StatusNoContent: // Its reason might quote the password.
		return "", errors.New("the board refused the network's name or password")
	case settings.Forget:
		return "", nil
	}
	// What it says before "joining" is of the network that it had.
	for began := false; ; {
		select {
		case status := <-s.news:
			switch began = began || status.Joining; {
			case began && status.Trouble != "":
				return "", errors.New(status.Trouble)
			case began && status.Joined:
				return deck.Line(status.IP, deck.NameLimit), nil
			}
		case <-s.left:
			return "", errors.New("the board has the network, but left before it said whether it joined")
		case <-ctx.Done():
			return "", context.Cause(ctx)
		}
	}
}

// improv takes the port from Deck Link for a moment.
func (b *Board) improv(ctx context.Context, settings deck.WifiSettings) error {
	for {
		b.locked(func() {
			if b.unplug != nil {
				b.unplug()
			}
		})
		select {
		case b.port <- struct{}{}:
			defer func() { <-b.port }() //nolint:gocritic // The loop ends here.
			return b.ways.Improv(ctx, settings)
		case <-time.After(50 * time.Millisecond): // Serve may have taken it back first.
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
