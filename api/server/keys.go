package server

import (
	"slices"

	"github.com/gofiber/contrib/websocket"
	"github.com/gofiber/fiber/v2"

	"deckd/actors/access"
	"deckd/actors/deck"
	"deckd/api/ops"
	"deckd/drivers/device/keypad"
)

const maxKeyEventBytes = 128 << 10

// pluginSocket closes for real, which a hijacked connection does not.
type pluginSocket struct {
	*websocket.Conn
	under *conn
}

func (s pluginSocket) Close() error { return s.under.Close() }

func (r *run) routeKeys() {
	upgrade := websocket.New(func(socket *websocket.Conn) {
		socket.SetReadLimit(maxKeyEventBytes)
		socket.Locals(subscriptionKey).(func(*websocket.Conn))(socket)
	})
	r.register(ops.PlugKeys.Spec, func(c *fiber.Ctx, _ access.Grant) error {
		var in ops.KeyPlugin
		from := connOf(c)
		switch err := bind(c, ops.PlugKeys.Spec, &in); {
		case err != nil:
			return err
		case !websocket.IsWebSocketUpgrade(c):
			return deck.Errorf(deck.Invalid, "a plugin's link is a WebSocket")
		case from.unix == nil:
			return deck.Errorf(deck.Forbidden, "a plugin calls on the Unix socket")
		}
		port, err := r.keypadOf(in.Kind)
		if err != nil {
			return err
		}
		c.Locals(subscriptionKey, func(socket *websocket.Conn) { port.Plug(pluginSocket{socket, from}, in.Version) })
		return upgrade(c)
	})
}

func (r *run) keypadOf(kind deck.DeviceKind) (*keypad.Port, error) {
	devices := r.Devices.List()
	i := slices.IndexFunc(devices, func(device deck.Device) bool { return device.Kind == kind })
	if i < 0 {
		return nil, deck.Errorf(deck.NotFound, "run deckctl devices add %s", deck.Line(string(kind), deck.NameLimit))
	}
	port, link, err := r.Devices.Port(devices[i].ID)
	if err != nil {
		return nil, err
	}
	pad, takesPlugin := port.(*keypad.Port)
	switch state := link.Health().State; {
	case !takesPlugin:
		return nil, deck.Errorf(deck.Invalid, "a %s has no plugin", kind)
	case state == deck.LinkUp:
		return nil, deck.Errorf(deck.Conflict, "another plugin has the link")
	case state != deck.LinkWaiting:
		return nil, deck.Errorf(deck.Conflict, "the link is %s; see deckctl devices", state)
	}
	return pad, nil
}
