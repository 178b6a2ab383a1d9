// Package pixoo drives the Divoom Pixoo 64 over its local HTTP API.
package pixoo

import (
	"cmp"
	"context"
	"image"
	"math"
	"net"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/actors/device/matrix"
)

const (
	customChannel = 3
	// The panel locks up near 300 uploads, and frequent resets may crash it.
	resetAt    = 250
	resetPause = 2 * time.Second
	gamma      = 0.7
)

// Driver is the kind pixoo, whose address is HOST or HOST:PORT.
type Driver struct {
	// Dial stands in for the network in tests.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)

	turns sync.Map // of an address to its *sync.Mutex, so that a scan never talks over a link
}

// Check implements device.Driver.
func (*Driver) Check(hardware deck.Hardware) (string, error) {
	address := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(hardware.Address)), "http://")
	address = strings.TrimSuffix(strings.TrimSuffix(address, "/post"), "/")
	parsed, err := url.Parse("http://" + address)
	if err == nil && parsed.Host == address && parsed.Hostname() != "" && !strings.HasSuffix(address, ":") {
		if port, err := strconv.ParseUint(cmp.Or(parsed.Port(), "80"), 10, 16); err == nil && port > 0 {
			return strings.TrimSuffix(address, ":80"), matrix.CheckSettings(hardware.HardwareSettings)
		}
	}
	return "", deck.Errorf(deck.Invalid, "a pixoo's address is HOST or HOST:PORT, such as 192.168.1.40; `deckctl devices scan pixoo` looks for it")
}

// LeavesMachine implements device.Networked.
func (*Driver) LeavesMachine(address string) bool {
	return !deck.IsLoopback((&url.URL{Host: address}).Hostname())
}

// Open implements device.Driver.
func (d *Driver) Open(link *device.Link) device.Port { return d.Port(link) }

// Port is Open for any link.
func (d *Driver) Port(link matrix.Link) device.Port {
	pace := matrix.Pace{Urgent: time.Second, Calm: 2500 * time.Millisecond, Last: time.Second, Quiet: 10 * time.Second}
	return &port{matrix.Panel{Link: link, Draw: matrix.Large, Pace: pace}, d}
}

type port struct {
	matrix.Panel
	driver *Driver
}

func (p *port) Serve(ctx context.Context) error {
	s := &screen{client: p.driver.client(p.Link.Device().Hardware.Address)}
	if err := s.probe(ctx); err != nil {
		return err
	}
	return p.Run(ctx, s, deck.Peer{Model: model, Via: s.address})
}

type screen struct {
	client
	selected   bool // whether it is on the custom channel
	brightness int
	lastID     int
}

func (*screen) Lost() <-chan error { return nil }

// Stale notices a restart, after which the panel shows its clock.
func (s *screen) Stale(ctx context.Context) (bool, error) {
	_, err := s.counter(ctx)
	return !s.selected, err
}

// counter may run ahead of the ids that were sent. Only a lower one means a restart.
func (s *screen) counter(ctx context.Context) (int, error) {
	answer, err := s.call(ctx, callTime, fields{"Command": "Draw/GetHttpGifId"})
	if err != nil {
		return 0, err
	}
	if answer.PicID == nil {
		return 0, s.stranger()
	}
	if *answer.PicID < s.lastID {
		*s = screen{client: s.client}
	}
	return *answer.PicID, nil
}

// Show sends one still frame, never a loop: that shows an hourglass while it loads, and garbles the next picture.
func (s *screen) Show(ctx context.Context, picture *image.RGBA, brightness int) error {
	id, err := s.counter(ctx) // An id that is not above it would be accepted and ignored.
	if err != nil {
		return err
	}
	if id >= resetAt && brightness != matrix.Parting { // There is room above resetAt, and no time for a reset on the way out.
		if _, err := s.call(ctx, callTime, fields{"Command": "Draw/ResetHttpGifId"}); err != nil {
			return err
		}
		if id, s.lastID = 0, 0; !deck.Sleep(ctx, resetPause) {
			return ctx.Err()
		}
	}
	var commands []fields
	if !s.selected {
		commands = append(commands, fields{"Command": "Channel/SetIndex", "SelectIndex": customChannel})
	}
	if brightness > 0 && brightness != s.brightness {
		commands = append(commands, fields{"Command": "Channel/SetBrightness", "Brightness": brightness})
	}
	for _, command := range commands {
		if _, err := s.call(ctx, callTime, command); err != nil {
			return err
		}
	}
	s.selected, s.brightness, s.lastID = true, brightness, id+1
	_, err = s.call(ctx, uploadTime, fields{
		"Command": "Draw/SendHttpGif", "PicNum": 1, "PicWidth": picture.Rect.Dx(), "PicOffset": 0, "PicID": s.lastID, "PicSpeed": 1000, "PicData": encode(picture),
	})
	return err
}

// encode lifts the dark tones, which the LEDs would swallow.
func encode(picture *image.RGBA) []byte {
	var lifted [256]byte
	for i := range lifted {
		lifted[i] = byte(math.Round(255 * math.Pow(float64(i)/255, gamma)))
	}
	rgb := make([]byte, 0, len(picture.Pix)/4*3)
	for i, value := range picture.Pix {
		if i%4 != 3 {
			rgb = append(rgb, lifted[value])
		}
	}
	return rgb
}
