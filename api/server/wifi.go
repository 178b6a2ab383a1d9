package server

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"time"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/api/ops"
)

const usualAdoptionSeconds, maxAdoptionSeconds = 120, 600

func (r *run) wifiBoard(name string) (device.WifiBoard, error) {
	port, link, err := r.Devices.Port(name)
	if err != nil {
		return nil, err
	}
	if board, is := port.(interface{ Wifi() device.WifiBoard }); is {
		return board.Wifi(), nil
	}
	return nil, deck.Errorf(deck.Invalid, "%s is a %s, and only a serial board can do that", link.Device().Name, link.Device().Kind)
}

// onBoard adds an operation on the board that its path names.
func onBoard[In, Out any](r *run, op ops.Op[In, Out], serve func(*call, device.WifiBoard, In) (Out, error)) {
	handle(r, op, func(c *call, in In) (out Out, err error) {
		name, _ := url.PathUnescape(c.target) // The input is bound, so this has worked once.
		board, err := r.wifiBoard(name)
		if err != nil {
			return out, err
		}
		return serve(c, board, in)
	})
}

func (r *run) routeWifi() {
	onBoard(r, ops.SetBoardWifi, func(c *call, board device.WifiBoard, in ops.BoardWifi) (deck.WifiOutcome, error) {
		if c.detail = "set"; in.Forget {
			c.detail = "forget"
		}
		return board.SetWifi(c.ctx, in.WifiSettings)
	})
	handle(r, ops.AdoptBoard, r.adopt)
	onBoard(r, ops.StartBoardUpdate, func(c *call, board device.WifiBoard, in ops.NewUpdate) (deck.BoardUpdate, error) {
		c.detail = deck.Line(fmt.Sprintf("%s, %d bytes, SHA-256 %s", in.Version, in.Size, in.SHA256), 2*deck.SummaryLimit)
		return board.StartUpdate(in.Firmware)
	})
	onBoard(r, ops.SendBoardUpdate, func(_ *call, board device.WifiBoard, in ops.UpdatePart) (deck.BoardUpdate, error) {
		return board.Updater().Write(in.Update, in.Offset, in.Bytes)
	})
	onBoard(r, ops.GetBoardUpdate, func(_ *call, board device.WifiBoard, _ ops.DeviceRef) (deck.BoardUpdate, error) {
		return board.Updater().Latest()
	})
	onBoard(r, ops.CancelBoardUpdate, func(_ *call, board device.WifiBoard, _ ops.DeviceRef) (deck.BoardUpdate, error) {
		return board.Updater().Cancel()
	})
	// Deck Link fixes these paths, and only a board's certificate opens them. So they are no operations.
	r.app.Use("/v1/link", r.boardLink)
	r.app.Use("/v1/firmware", r.boardFirmware)
}

func (r *run) adopt(c *call, in ops.Adoption) (deck.Device, error) {
	c.target, c.detail = in.Name, in.Address
	address, err := netip.ParseAddr(in.Address)
	switch address = address.Unmap(); {
	case err != nil || address.IsUnspecified() || address.IsMulticast():
		return deck.Device{}, deck.Errorf(deck.Invalid, "the address must be one board's, such as 192.168.1.54, and not %q", deck.Line(in.Address, deck.NameLimit))
	case in.Seconds < 0 || in.Seconds > maxAdoptionSeconds:
		return deck.Device{}, deck.Errorf(deck.Invalid, "the window is open for 1 to %d seconds", maxAdoptionSeconds)
	case r.Devices.Local:
		return deck.Device{}, deck.Errorf(deck.Conflict, "deckd runs with --local, so no device driver runs")
	}
	hosts, port, done, err := r.Reach.ExpectBoard(c.ctx, address)
	if err != nil {
		return deck.Device{}, err
	}
	defer done()
	added, err := r.Devices.Add(c.ctx, c.grant, deck.Device{Name: in.Name, Kind: deck.SerialDevice, Hardware: &deck.Hardware{Address: deck.WifiAddress + address.String()}})
	if err != nil {
		return deck.Device{}, err
	}
	c.target = added.Name
	window, cancel := context.WithTimeoutCause(c.ctx, time.Duration(cmp.Or(in.Seconds, usualAdoptionSeconds))*time.Second,
		deck.Errorf(deck.Unavailable, "no board at %s asked for a certificate in time; it must call port %d of %s", address, port, hosts[len(hosts)-1]))
	defer cancel()
	board, err := r.wifiBoard(added.ID)
	if err == nil {
		r.adopting.Store(address, board)
		err = board.Adopt(window)
		r.adopting.Delete(address)
	}
	if err != nil {
		undo, stop := context.WithTimeout(context.Background(), commandTimeout)
		defer stop()
		_, _ = r.Gate.Revoke(undo, access.Owner, added.ID, false) // What is left has no certificate, or only views.
		return deck.Device{}, err
	}
	return r.Gate.Find(added.ID)
}
