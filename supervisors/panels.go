package supervisors

import (
	"deckd/actors/deck"
	"deckd/actors/device"
	"deckd/drivers/device/idotmatrix"
	"deckd/drivers/device/pixoo"
	"deckd/drivers/device/timebox"
)

// wirePanels adds the LED panels.
func wirePanels(drivers map[deck.DeviceKind]device.Driver) {
	drivers[deck.PixooDevice] = new(pixoo.Driver)
	drivers[deck.TimeboxDevice] = timebox.Driver()
	drivers[deck.IDotMatrixDevice] = idotmatrix.Driver()
}
