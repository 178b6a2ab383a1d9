package doctor

import (
	"context"
	"fmt"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/ops"
	"deckd/drivers/agent/connect"
)

// hardware says nothing of a deckd that drives none.
func (e *examination) hardware(ctx context.Context) {
	if !e.serving {
		return
	}
	devices, _ := cli.Call(ctx, e.env, ops.ListDevices, ops.None{}) // A deckd that fails has its finding already.
	up := 0
	for _, device := range devices {
		switch link := device.Link; {
		case link == nil:
		case link.State == deck.LinkUp:
			up++
		case link.State == deck.LinkDown, link.State == deck.LinkWaiting && link.Error != "":
			cause := fmt.Sprintf("the link to a device of kind %s is down, and deckd goes on trying", device.Kind)
			e.add(connect.Warning, "device_down", cause, "check its power and cable, or remove it with `deckctl devices revoke`", device.Name+": "+link.Error)
		}
	}
	if up > 0 {
		e.ok("hardware", "it has a link to "+deck.Count(up, "desk device"))
	}
}
