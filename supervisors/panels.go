package supervisors

import (
	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/drivers/device/pixoo"
)

// wirePanels adds the LED panels.
func wirePanels(drivers map[deck.DeviceKind]device.Driver) {
	drivers[deck.PixooDevice] = new(pixoo.Driver)
}
