package decklink

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/device/decklink/wire"
	"deckd/drivers/device/improv"
)

const (
	maxSSID, maxPassword = 32, 64
	resultPatience       = 5 * time.Second
	joinPatience         = 45 * time.Second
)

var errNoWifiConfig = errors.New("the board's firmware takes no network by Deck Link")

func (w *wifi) SetWifi(ctx context.Context, settings deck.WifiSettings) (outcome deck.WifiOutcome, err error) {
	t := w.port.Talk()
	switch {
	case settings.Forget && settings != deck.WifiSettings{Forget: true}:
		return outcome, deck.Errorf(deck.Invalid, "forget goes without a network")
	case !settings.Forget && (settings.SSID == "" || len(settings.SSID) > maxSSID):
		return outcome, deck.Errorf(deck.Invalid, "a network's name has 1 to %d bytes", maxSSID)
	case len(settings.Password) > maxPassword:
		return outcome, deck.Errorf(deck.Invalid, "a Wi-Fi password has at most %d bytes", maxPassword)
	case strings.ContainsRune(settings.SSID+settings.Password, 0):
		return outcome, deck.Errorf(deck.Invalid, "the network's name or password has a NUL in it; a file must be in UTF-8")
	case w.port.cable.Load() == nil || t != nil && t.Arrival() != nil:
		return outcome, deck.Errorf(deck.Conflict, "a network goes only over the cable; plug the board in, and see `deckctl devices`")
	case !w.setting.TryLock():
		return outcome, deck.Errorf(deck.Conflict, "the board is being given a network already")
	}
	defer w.setting.Unlock()
	ctx, cancel := context.WithTimeoutCause(ctx, joinPatience, errors.New("the board did not say in time that it has joined"))
	defer cancel()
	if err = errNoWifiConfig; t != nil {
		outcome.IP, err = w.configure(ctx, t, settings)
	}
	if outcome.Improv = errors.Is(err, errNoWifiConfig) && !settings.Forget; outcome.Improv {
		err = w.port.Borrow(func(line io.ReadWriter) error { return improv.Join(ctx, line, settings.SSID, settings.Password) })
	}
	if errors.Is(err, improv.ErrSilent) {
		err = errors.New("the board takes a network neither by Deck Link nor by Improv")
	}
	if err != nil {
		return deck.WifiOutcome{}, deck.Errorf(deck.Unavailable, "%v", err)
	}
	outcome.Certified = t != nil && w.certifies(t)
	return outcome, nil
}

func (w *wifi) configure(ctx context.Context, t *Talk, settings deck.WifiSettings) (ip string, err error) {
	w.invite(t) // deckd may have been exposed since it last asked.
	for len(w.news) > 0 {
		<-w.news
	}
	asking, cancel := context.WithTimeout(ctx, resultPatience)
	defer cancel()
	switch result, err := t.Ask(asking, &wire.Frame{WifiConfig: new(wire.WifiConfig(settings))}); {
	case result.Code == http.StatusNotImplemented || errors.Is(err, context.DeadlineExceeded):
		return "", errNoWifiConfig
	case err != nil:
		return "", err
	case result.Code != http.StatusNoContent: // Its reason might quote the password.
		return "", errors.New("the board refused the network's name or password")
	case settings.Forget:
		return "", nil
	}
	// What it says before "joining" is of the network that it had.
	for began := false; ; {
		select {
		case status := <-w.news:
			switch state := status.Wifi; {
			case state == wire.WifiJoining || !began:
				began = state == wire.WifiJoining
			case state == wire.WifiIdle || state == wire.WifiConnected:
				return deck.Line(status.IP, deck.NameLimit), nil
			case state == wire.WifiWrongPassword:
				return "", errors.New("the network refused the password")
			case state == wire.WifiNoNetwork:
				return "", errors.New("the board finds no such network; many boards hear only 2.4 GHz")
			default:
				return "", errors.New("the board could not join the network")
			}
		case <-t.Context().Done():
			return "", errors.New("the board has the network, but left before it said whether it joined")
		case <-ctx.Done():
			return "", context.Cause(ctx)
		}
	}
}
