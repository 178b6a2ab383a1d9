package server

import (
	"cmp"
	"context"
	"image/png"
	"strconv"

	"github.com/gofiber/fiber/v2"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/api/ops"
)

func (r *run) routeHardware() {
	handle(r, ops.AddHardware, func(c *call, in ops.NewHardware) (deck.AddedDevice, error) {
		c.target, c.detail = in.Name, string(in.Kind)+" "+in.Address
		if err := r.checkAddress(c, in.Kind, in.Address); err != nil {
			return deck.AddedDevice{}, err
		}
		hardware := &deck.Hardware{Address: in.Address, HardwareSettings: in.HardwareSettings}
		added, err := r.Devices.Add(c.ctx, c.grant, deck.Device{Name: in.Name, Kind: in.Kind, Hardware: hardware})
		c.target = cmp.Or(added.Name, in.Name)
		return added, err
	})
	handle(r, ops.ScanHardware, func(c *call, in ops.HardwareScan) ([]deck.FoundDevice, error) {
		c.target = string(in.Kind)
		return r.Devices.Scan(c.ctx, in.Kind)
	})
	handle(r, ops.SetHardware, func(c *call, in ops.HardwareChange) (deck.Device, error) {
		c.detail = in.Address
		_, link, err := r.Devices.Port(in.ID)
		if err != nil {
			return deck.Device{}, err
		}
		device := link.Device()
		if err := r.checkAddress(c, device.Kind, in.Address); err != nil {
			return deck.Device{}, err
		}
		return r.Devices.Set(c.ctx, c.grant, device.ID, in.Address, in.HardwareSettings)
	})
	handle(r, ops.AdmitHardware, func(c *call, in ops.HardwareTerms) (deck.Device, error) {
		device, err := r.Devices.Admit(c.ctx, c.grant, in.ID, in.Identity, in.Scope)
		if err == nil {
			c.target, c.detail = device.Name, "scope "+string(device.Scope)+" "+device.Hardware.Identity
		}
		return device, err
	})
	handle(r, ops.TestHardware, func(c *call, in ops.DeviceRef) (deck.Device, error) { return r.Devices.Test(c.ctx, in.ID) })
	handle(r, ops.ReleaseHardware, func(c *call, in ops.PortRelease) (deck.Device, error) {
		c.detail = strconv.Itoa(in.Seconds) + " s"
		return r.Devices.Release(c.ctx, c.grant, in.ID, in.Seconds)
	})
	r.register(ops.PreviewHardware.Spec, r.preview)
}

// checkAddress takes any path from this machine's owner alone.
func (r *run) checkAddress(c *call, kind deck.DeviceKind, address string) error {
	if c.conn.unix != nil {
		return nil
	}
	return r.Devices.CheckRemote(c.ctx, kind, address)
}

func (r *run) preview(c *fiber.Ctx, _ access.Grant) error {
	port, _, err := r.Devices.Port(idOf(c))
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), commandTimeout)
	defer cancel()
	picture, err := port.Preview(ctx)
	if err != nil {
		return err
	}
	c.Set(fiber.HeaderContentType, "image/png")
	return (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(c, picture)
}
