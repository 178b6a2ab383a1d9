package wireless

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/actors/device/firmware"
)

// Wire sends to the board of a session. It is safe for concurrent use.
type Wire interface {
	// Welcome sends that frame again, at which a board without a certificate asks for one.
	Welcome() error
	// Wifi returns the code of the board's result.
	Wifi(ctx context.Context, settings deck.WifiSettings) (code int, err error)
	Orient(orientation deck.Orientation) error
	Offer(image deck.Firmware) error
	// Wake has the driver call Review soon.
	Wake()
	// HangUp ends the connection without waiting.
	HangUp()
}

// Greeting is what a board says of itself.
type Greeting struct{ ID, Type, Firmware string }

// Session lasts from a board's greeting until it leaves or greets again.
type Session struct {
	Greeting
	board *Board
	call  *Call // nil on the cable
	wire  Wire
	news  chan NetStatus
	left  chan struct{}

	// Only Review touches these.
	orientation deck.Orientation
	offered     string
}

// ErrReplaced ends a call whose certificate is no longer the board's.
var ErrReplaced = errors.New("its certificate has been replaced")

// Seat makes a board the one that is talked to. A scope belongs to one board, so there is never a second, and the cable wins.
// The driver calls it before Link.Up, with no call on the cable.
func (b *Board) Seat(ctx context.Context, call *Call, wire Wire, greeting Greeting) (*Session, error) {
	greeting.ID = deck.Line(greeting.ID, deck.NameLimit)
	if _, owner := b.certificate(); call != nil && call.serial != "" && greeting.ID != owner {
		return nil, deck.Errorf(deck.Forbidden, "this certificate is another board's")
	}
	s := &Session{Greeting: greeting, board: b, call: call, wire: wire, news: make(chan NetStatus, 8), left: make(chan struct{})}
	if err := s.check(); err != nil {
		return nil, err
	}
	for {
		var other *Session
		b.locked(func() {
			if other = b.seat; other == nil {
				b.seat = s
			}
		})
		switch {
		case other == nil:
			if s.Serial() != "" {
				b.updater.Greeted(greeting.Firmware)
			}
			return s, nil
		case other.call == nil:
			return nil, deck.Errorf(deck.Conflict, "this device is on its cable")
		}
		other.wire.HangUp()
		select {
		case <-other.left:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Leave frees the seat. The driver calls it once, when it acts for the board no more.
func (s *Session) Leave() {
	s.board.locked(func() { s.board.seat = nil })
	close(s.left)
}

func (s *Session) check() (err error) {
	switch {
	case s.call == nil:
	case s.call.serial == "":
		s.board.locked(func() {
			if !s.board.adopting {
				err = deck.Errorf(deck.Forbidden, "deckd is not waiting for a board")
			}
		})
	case !s.board.Holds(s.call.serial):
		err = ErrReplaced
	}
	return err
}

// Adoptee reports whether the board is there only to fetch its certificate. It is shown nothing, and hung up on after that.
func (s *Session) Adoptee() bool { return s.call != nil && s.call.serial == "" }

// Review sends what the board has yet to hear. The driver calls it after Welcome and at each change; an error ends the talk.
func (s *Session) Review() error {
	if err := s.check(); err != nil || s.Adoptee() {
		return err
	}
	if wanted := s.board.link.Device().Hardware.Orientation; wanted != s.orientation {
		s.orientation = wanted
		if err := s.wire.Orient(wanted); err != nil {
			return err
		}
	}
	if update, offer := s.board.updater.Offer(); offer && s.call != nil && update.ID != s.offered {
		s.offered = update.ID
		return s.wire.Offer(update.Firmware)
	}
	return nil
}

// certificate returns the device's, unless another board has been admitted since.
func (b *Board) certificate() (serial, owner string) {
	hardware := b.link.Device().Hardware
	serial, owner, _ = strings.Cut(hardware.Notes[deck.CertificateNote], " ")
	if hardware.Admitted != "" && hardware.Admitted != owner {
		return "", ""
	}
	return serial, owner
}

func (b *Board) serial() string {
	serial, _ := b.certificate()
	return serial
}

// Holds reports whether the certificate with a serial is the board's current one.
func (b *Board) Holds(serial string) bool { return serial != "" && serial == b.serial() }

// Serial is that of this board's certificate, if it has one.
func (s *Session) Serial() string {
	if serial, owner := s.board.certificate(); owner == s.ID {
		return serial
	}
	return ""
}

// Certify answers a request for a certificate.
func (s *Session) Certify(ctx context.Context, csr []byte) (deck.BoardCredential, error) {
	b, device := s.board, s.board.link.Device()
	switch {
	case s.Adoptee() && b.serial() == "":
	case s.call != nil:
		return deck.BoardCredential{}, deck.Errorf(deck.Forbidden, "a certificate goes only over the cable")
	case !access.IsAdmitted(device) || device.Hardware.Admitted != s.ID:
		return deck.BoardCredential{}, deck.Errorf(deck.Forbidden, "this board has not been admitted")
	}
	return b.certify(ctx, device.ID, csr, func(serial string) error { return b.link.Remember(ctx, deck.CertificateNote, serial+" "+s.ID) })
}

// Delivered says that the certificate was sent.
func (s *Session) Delivered() {
	if s.Adoptee() {
		select {
		case s.board.adopted <- struct{}{}:
		default:
		}
	}
}

// Adopt takes calls without a certificate, and returns once one has been sent its own.
func (b *Board) Adopt(ctx context.Context) error {
	b.locked(func() { b.adopting = true })
	defer b.locked(func() { b.adopting = false })
	select {
	case <-b.adopted:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Updater has the board's firmware update.
func (b *Board) Updater() *firmware.Updater { return &b.updater }

// StartUpdate announces an image, which is offered once the board is on Wi-Fi.
func (b *Board) StartUpdate(image deck.Firmware) (deck.BoardUpdate, error) {
	if b.serial() == "" {
		return deck.BoardUpdate{}, deck.Errorf(deck.Conflict, "an update goes over Wi-Fi, for which this board has no certificate; on USB, release its port and flash it")
	}
	peer := b.link.Health().Peer
	if image.Board == "" {
		image.Board = peer.Model
	}
	return b.updater.Start(image, peer.Firmware)
}

// Updating takes a board's word on its update.
func (s *Session) Updating(state deck.UpdateState, percent int, reason string) {
	if s.Serial() != "" {
		s.board.updater.Report(state, percent, reason)
	}
}

func (b *Board) updateChanged(update deck.BoardUpdate) {
	note := fmt.Sprintf("update to %s: %s", update.Version, strings.ReplaceAll(string(update.State), "_", " "))
	switch {
	case update.State == deck.UpdateDownloading:
		note += fmt.Sprintf(", %d%%", update.Percent)
	case update.Error != "":
		note += ": " + update.Error
	}
	b.link.Say(note)
	if seat := b.seated(); seat != nil {
		seat.wire.Wake()
	}
}
