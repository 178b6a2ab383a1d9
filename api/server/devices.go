package server

import (
	"cmp"
	"strings"

	"deckd/actors/deck"
	"deckd/api/ops"
)

func (r *run) routeDevices() {
	read(r, ops.ListDevices, func() []deck.Device { return r.Devices.List() })
	handle(r, ops.Me, func(c *call, _ ops.None) (deck.Principal, error) { return c.By, nil })
	handle(r, ops.SignOut, func(c *call, _ ops.None) (ops.None, error) {
		if c.By.Device == "" {
			return ops.None{}, deck.Errorf(deck.Invalid, "the Unix socket has no credential to revoke")
		}
		_, err := r.Gate.Revoke(c.ctx, c.grant, c.By.Device, true)
		return ops.None{}, err
	})
	handle(r, ops.CreateTicket, func(c *call, _ ops.None) (deck.Ticket, error) {
		ticket, err := r.Gate.CreateTicket(c.grant)
		return deck.Ticket{Ticket: ticket}, err
	})
	handle(r, ops.CreateToken, func(c *call, in ops.NewToken) (deck.Credential, error) {
		c.target, c.detail = in.Name, "scope "+string(in.Scope)
		return r.Gate.Admit(c.ctx, c.grant, deck.Device{Name: in.Name, Kind: deck.TokenDevice, Scope: in.Scope})
	})
	handle(r, ops.RotateToken, func(c *call, in ops.Revocation) (deck.Rotation, error) {
		rotation, err := r.Gate.Rotate(c.ctx, c.grant, in.ID, in.KeepAdmitted)
		c.target, c.detail = cmp.Or(rotation.Name, in.ID), strings.TrimPrefix(also(rotation.DeviceChange), ", ")
		return rotation, err
	})
	handle(r, ops.RevokeDevice, func(c *call, in ops.Revocation) (deck.DeviceChange, error) {
		change, err := r.Gate.Revoke(c.ctx, c.grant, in.ID, in.KeepAdmitted)
		c.target, c.detail = cmp.Or(change.Name, in.ID), strings.TrimPrefix(also(change), ", ")
		return change, err
	})
	handle(r, ops.SetDeviceScope, func(c *call, in ops.NewScope) (deck.DeviceChange, error) {
		change, err := r.Gate.SetScope(c.ctx, c.grant, in.ID, in.Scope)
		c.target, c.detail = cmp.Or(change.Name, in.ID), "scope "+string(in.Scope)+also(change)
		return change, err
	})
	handle(r, ops.ListAudit, func(c *call, in ops.AuditPage) ([]deck.AuditEntry, error) {
		limit, err := pageSize(in.Limit)
		if err != nil {
			return nil, err
		}
		return r.AuditLog.Audit(c.ctx, in.Before, limit)
	})
}

func also(change deck.DeviceChange) string {
	var text strings.Builder
	for _, device := range change.Also {
		text.WriteString(", also " + device.Name)
	}
	if change.Password {
		text.WriteString(", also the password")
	}
	return text.String()
}
