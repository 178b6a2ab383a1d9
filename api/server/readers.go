package server

import (
	"context"
	"image/png"
	"strconv"
	"strings"
	"time"

	"github.com/gofiber/fiber/v2"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/actors/device/card"
	"deckd/api/ops"
)

// reader is the port of a device that pulls.
type reader interface {
	Size() (card.Size, error)
	Pull(ctx context.Context, from string, send func(deck.Feed) (changed bool, err error)) error
}

func (r *run) routeReaders() {
	r.register(ops.PullFeed.Spec, r.pulling(sendFeed))
	r.register(ops.PullPicture.Spec, r.pulling(sendPicture))
	handle(r, ops.GetWeather, func(c *call, in ops.WeatherQuery) (deck.Weather, error) {
		if in.Fetch {
			return r.Weather.Fresh(c.ctx)
		}
		return r.Weather.Known(c.ctx)
	})
	handle(r, ops.SetWeather, func(c *call, in ops.NewPlace) (deck.Weather, error) {
		if in.Latitude == nil || in.Longitude == nil {
			return deck.Weather{}, deck.Errorf(deck.Invalid, "give both latitude and longitude")
		}
		return r.Weather.Set(c.ctx, deck.WeatherPlace{Latitude: *in.Latitude, Longitude: *in.Longitude, Contact: in.Contact, Name: in.Name, Degrees: in.Degrees})
	})
	handle(r, ops.ClearWeather, func(c *call, _ ops.None) (deck.Weather, error) { return r.Weather.Clear(c.ctx) })
}

func (r *run) pulling(send func(*fiber.Ctx, reader, deck.Feed) (bool, error)) func(*fiber.Ctx, access.Grant) error {
	return func(c *fiber.Ctx, grant access.Grant) error {
		if device, _ := r.Gate.Device(grant.Device); device.Kind != deck.EinkDevice {
			return deck.Errorf(deck.Invalid, "this takes a reader's token, which `deckctl devices add eink 800x480` gives")
		}
		port, _, err := r.Devices.Port(grant.Device)
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
		defer cancel()
		return port.(reader).Pull(ctx, r.addressOf(c), func(feed deck.Feed) (bool, error) {
			c.Set(ops.NextPullHeader, strconv.Itoa(feed.NextPull))
			return send(c, port.(reader), feed)
		})
	}
}

func sendFeed(c *fiber.Ctx, _ reader, feed deck.Feed) (bool, error) {
	if holds(c, `W/"`+feed.Signature+`"`) { // Weak, since the server's time is not signed.
		return false, nil
	}
	return true, c.JSON(feed)
}

func sendPicture(c *fiber.Ctx, to reader, feed deck.Feed) (bool, error) {
	format := c.Query("format", "raw")
	if format != "raw" && format != "png" {
		return false, deck.Errorf(deck.Invalid, "format is raw or png")
	}
	size, err := to.Size()
	if err != nil {
		return false, err
	}
	c.Set(ops.WidthHeader, strconv.Itoa(size.X))
	c.Set(ops.HeightHeader, strconv.Itoa(size.Y))
	picture := card.Picture(feed.FeedContent, size, time.Local)
	bits := card.Pack(picture)
	// The pixels are signed, so that a change which does not show costs no refresh.
	switch {
	case holds(c, `"`+card.Sign(bits)+"-"+format+`"`):
		return false, nil
	case format == "png":
		c.Set(fiber.HeaderContentType, "image/png")
		return true, png.Encode(c, picture)
	}
	c.Set(fiber.HeaderContentType, fiber.MIMEOctetStream)
	return true, c.Send(bits)
}

// holds sets an ETag, and the status 304 if the caller has it already. Small firmware may drop its quotes.
func holds(c *fiber.Ctx, tag string) bool {
	c.Set(fiber.HeaderETag, tag)
	bare := func(tag string) string { return strings.Trim(strings.TrimPrefix(strings.TrimSpace(tag), "W/"), `"`) }
	for held := range strings.SplitSeq(c.Get(fiber.HeaderIfNoneMatch), ",") {
		if bare(held) == bare(tag) {
			c.Status(fiber.StatusNotModified)
			return true
		}
	}
	return false
}
