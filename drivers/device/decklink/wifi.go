package decklink

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/actors/device/firmware"
	"deckd/drivers/device/decklink/wire"
)

// certBoardNote holds the id of the board that the certificate is for.
const certBoardNote = "cert_board"

// wifi is the Extension that sets a board up for the network and takes its calls.
type wifi struct {
	port    *Port
	certify device.Certifier
	updater firmware.Updater
	adopted chan struct{}
	setting sync.Mutex          // held while a network is set
	news    chan wire.NetStatus // dropped when it is full, since then nobody waits
	welcome atomic.Pointer[wire.Welcome]

	// Only the methods of Extension touch these.
	admitted    string
	orientation deck.Orientation
}

// WithWifi is a value for Driver.Extend.
func WithWifi(certify device.Certifier) func(*Port) Extension {
	return func(p *Port) Extension {
		w := &wifi{port: p, certify: certify, adopted: make(chan struct{}, 1), news: make(chan wire.NetStatus, 8)}
		w.updater.Changed = w.updateChanged
		return w
	}
}

// Wifi is for a port whose driver has WithWifi.
func (p *Port) Wifi() device.WifiBoard { return p.Extension.(*wifi) }

// certificate returns the device's, unless another board has been admitted since.
func (w *wifi) certificate() (serial, board string) {
	hardware := w.port.Link.Device().Hardware
	if board = hardware.Notes[certBoardNote]; hardware.Admitted != "" && hardware.Admitted != board {
		return "", ""
	}
	return hardware.Notes[CertNote], board
}

func (w *wifi) certifies(t *Talk) bool {
	serial, board := w.certificate()
	return serial != "" && board == t.Hello.BoardID
}

func (w *wifi) Holds(serial string) bool {
	current, _ := w.certificate()
	return serial != "" && serial == current
}

func (w *wifi) Answer(line net.Conn, serial string) {
	current, board := w.certificate()
	if serial != current {
		return
	}
	host, _, _ := net.SplitHostPort(line.RemoteAddr().String())
	// The link's health says why it ended.
	_ = w.port.Attach(context.Background(), Arrival{Conn: line, Via: "Wi-Fi " + host, BoardID: board, Tag: serial})
}

func (w *wifi) Adopt(ctx context.Context) error {
	select {
	case <-w.adopted:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// lapsed ends a call whose certificate, or lack of one, is no longer the device's.
func (w *wifi) lapsed(t *Talk) bool {
	if serial, _ := w.certificate(); t.Arrival() == nil || t.Arrival().Tag == serial && (serial != "" || !w.wasCertified()) {
		return false
	}
	t.line.end(errors.New("the board's certificate has been replaced"))
	return true
}

func (w *wifi) wasCertified() bool { return w.port.Link.Device().Hardware.Notes[CertNote] != "" }

func (w *wifi) Greeted(t *Talk) {
	w.admitted, w.orientation = w.port.Link.Device().Hardware.Admitted, ""
	if w.welcome.Store(new(t.welcome)); w.lapsed(t) || !w.certifies(t) {
		return
	}
	w.updater.Greeted(t.Hello.Firmware)
	if update, unfinished := w.updater.Offer(); unfinished {
		offer(t, update.Firmware)
	}
}

func (w *wifi) Changed(t *Talk) {
	if w.lapsed(t) {
		return
	}
	hardware := w.port.Link.Device().Hardware
	if *w.welcome.Load() != t.welcome {
		w.welcome.Store(new(t.welcome))
	} else if hardware.Admitted != w.admitted { // To view only, which changes nothing in a Welcome.
		w.invite(t)
	}
	if w.admitted = hardware.Admitted; hardware.Orientation != w.orientation {
		w.orientation = hardware.Orientation
		go w.turn(t, hardware.Orientation, &wire.Frame{ScreenConfig: &wire.ScreenConfig{Orientation: count(slices.Index(w.orientation.Values(), w.orientation))}})
	}
}

// invite repeats the Welcome, at which a board that was refused a certificate asks again.
func (w *wifi) invite(t *Talk) {
	if welcome := w.welcome.Load(); welcome != nil && !w.certifies(t) {
		_ = t.Send(&wire.Frame{Welcome: new(*welcome)})
	}
}

func (w *wifi) turn(t *Talk, orientation deck.Orientation, frame *wire.Frame) {
	ctx, cancel := context.WithTimeout(t.Context(), resultPatience)
	defer cancel()
	if result, _ := t.Ask(ctx, frame); result.Code != http.StatusNoContent && t.Context().Err() == nil && orientation != deck.AutoOrientation {
		w.port.Link.Say("its firmware cannot turn the screen to " + string(orientation))
	}
}

func (w *wifi) Handle(ctx context.Context, t *Talk, frame *wire.Frame) bool {
	switch {
	case frame.CertRequest != nil:
		if err := w.issue(ctx, t, frame); err != nil {
			t.Reply(frame.Seq, codeOf(err), err.Error())
		}
	case frame.NetStatus != nil:
		select {
		case w.news <- *frame.NetStatus:
		default:
		}
	case frame.FirmwareStatus != nil:
		w.report(t, frame.FirmwareStatus)
	default:
		return false
	}
	return true
}

func (w *wifi) issue(ctx context.Context, t *Talk, request *wire.Frame) error {
	link, board := w.port.Link, t.Hello.BoardID
	held, adoptee := link.Device(), t.Arrival() != nil && !w.wasCertified()
	switch {
	case adoptee:
	case t.Arrival() != nil:
		return deck.Errorf(deck.Forbidden, "a certificate goes only over the cable")
	case held.Hardware.Admitted != board:
		return deck.Errorf(deck.Forbidden, "this board has not been admitted")
	}
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	credential, err := w.certify(ctx, held.ID, request.CertRequest.CSR, func(serial string) error { return w.keep(ctx, serial, board) })
	if err != nil {
		return err
	}
	issued := &wire.Frame{Seq: request.Seq, CertIssued: &wire.CertIssued{
		Cert: credential.Certificate, CA: credential.CA, Hosts: credential.Hosts, Port: uint32(credential.Port),
		ServerFingerprint: credential.Fingerprint, DeviceName: held.Name, CertSerial: credential.Serial,
	}}
	if !t.Fits(issued) {
		const partBytes = 320 // In base64 that still fits the smallest frame.
		for part := range slices.Chunk(credential.Certificate, partBytes) {
			_ = t.Send(&wire.Frame{Seq: request.Seq, CertPart: &wire.CertPart{Cert: part}}) // The last frame fails too.
		}
		for part := range slices.Chunk(credential.CA, partBytes) {
			_ = t.Send(&wire.Frame{Seq: request.Seq, CertPart: &wire.CertPart{CA: part}})
		}
		issued.CertIssued.Cert, issued.CertIssued.CA = nil, nil
	}
	if !adoptee {
		return t.Send(issued)
	}
	t.Part(issued, errors.New("the board has its certificate, and is to call again with it"))
	select {
	case w.adopted <- struct{}{}:
	default:
	}
	return nil
}

// keep never leaves one board's certificate beside another's id.
func (w *wifi) keep(ctx context.Context, serial, board string) error {
	link := w.port.Link
	if link.Device().Hardware.Notes[certBoardNote] != board {
		if err := link.Remember(ctx, CertNote, ""); err != nil {
			return err
		}
		if err := link.Remember(ctx, certBoardNote, board); err != nil {
			return err
		}
	}
	return link.Remember(ctx, CertNote, serial)
}
