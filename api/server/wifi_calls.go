package server

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"

	"github.com/gofiber/fiber/v2"
	"github.com/valyala/fasthttp"

	"deckd/actors/deck"
	"deckd/actors/device"
)

// callingBoard finds the board whose current certificate a call has come with.
func (r *run) callingBoard(c *fiber.Ctx) (board device.WifiBoard, id, serial string, err error) {
	refusal := deck.Errorf(deck.Unauthorized, "this needs a board's current certificate; admit the board on USB, or adopt it")
	line := connOf(c).tls
	if line == nil || r.follows() || c.Method() != fiber.MethodGet || len(line.ConnectionState().VerifiedChains) == 0 {
		return nil, "", "", refusal
	}
	certificate := line.ConnectionState().VerifiedChains[0][0]
	id, ofBoard := strings.CutPrefix(certificate.Subject.CommonName, deck.BoardSubject)
	serial = certificate.SerialNumber.Text(16)
	if _, known := r.Gate.Device(id); !known || !ofBoard {
		return nil, "", "", refusal
	}
	if board, err = r.wifiBoard(id); err != nil { // Such as during the start, which a board must not take for a revocation.
		return nil, "", "", err
	}
	if !board.Holds(serial) {
		return nil, "", "", refusal
	}
	line.Vouch()
	return board, id, serial, nil
}

// boardLink turns a call into a Deck Link stream.
func (r *run) boardLink(c *fiber.Ctx) error {
	if c.Path() != "/v1/link" {
		return c.Next()
	}
	line := connOf(c).tls
	board, _, serial, err := r.callingBoard(c)
	if expected, is := r.adopting.Load(callerOf(c).address); err != nil && is && line != nil {
		board, err = expected.(device.WifiBoard), nil
	}
	switch {
	case err != nil:
		return err
	case !strings.EqualFold(c.Get(fiber.HeaderUpgrade), "deck-link"):
		return deck.Errorf(deck.Invalid, "this path needs the header Upgrade: deck-link")
	}
	c.Context().HijackSetNoResponse(true)
	c.Context().Hijack(func(net.Conn) { // That one cannot be closed from another goroutine.
		if _, err := io.WriteString(line, "HTTP/1.1 101 Switching Protocols\r\nUpgrade: deck-link\r\nConnection: Upgrade\r\n\r\n"); err == nil {
			board.Answer(line, serial)
		}
	})
	return nil
}

// boardFirmware serves a board the image that it is offered, from where it left off.
func (r *run) boardFirmware(c *fiber.Ctx) error {
	if !strings.HasPrefix(c.Path(), "/v1/firmware/") {
		return c.Next()
	}
	board, id, _, err := r.callingBoard(c)
	if err != nil {
		return err
	}
	image, err := board.Updater().Open(c.Path())
	if err != nil {
		return err
	}
	grant, err := r.Gate.Identify(id, r.addressOf(c))
	if err != nil {
		return err
	}
	first, last, size := 0, image.Len()-1, image.Len()
	if wanted := c.Get(fiber.HeaderRange); wanted != "" {
		if first, last, err = fasthttp.ParseByteRange([]byte(wanted), size); err != nil || last < first {
			c.Set(fiber.HeaderContentRange, fmt.Sprintf("bytes */%d", size))
			return c.Status(http.StatusRequestedRangeNotSatisfiable).JSON(deck.Errorf(deck.Invalid, "the image has %d bytes, and no such range", size))
		}
		c.Status(http.StatusPartialContent).Set(fiber.HeaderContentRange, fmt.Sprintf("bytes %d-%d/%d", first, last, size))
	}
	c.Set(fiber.HeaderContentType, fiber.MIMEOctetStream)
	length := last - first + 1
	return c.SendStream(whileGranted{io.NopCloser(io.NewSectionReader(image, int64(first), int64(length))), grant}, length)
}
