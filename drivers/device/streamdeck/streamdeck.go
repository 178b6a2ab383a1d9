// Package streamdeck speaks the plugin protocol of Elgato's Stream Deck app.
package streamdeck

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"deckd/actors/deck"
)

const (
	// UUID names the plugin, and with a role after it each action.
	UUID = "io.deckd.keys"
	// stripItem is the one item of the dials' layout.
	stripItem = "face"
)

type object = map[string]any

// App is one connection to the app.
type App struct {
	register, instance string
	placed             map[string]deck.PlacedKey
	unplugged          map[string]bool
}

// New takes the -registerEvent and -pluginUUID that the app started the plugin with.
func New(register, instance string) *App {
	return &App{register, instance, map[string]deck.PlacedKey{}, map[string]bool{}}
}

// Greeting is the first message.
func (a *App) Greeting() any { return object{"event": a.register, "uuid": a.instance} }

// Hear translates a message. The app expects no reply.
func (a *App) Hear(message []byte) (events []deck.KeyEvent, reply any) {
	var m struct {
		Event, Action, Context, Device string
		Payload                        struct {
			Controller      string
			Coordinates     *struct{ Column, Row int }
			IsInMultiAction bool
			Ticks           int
		}
	}
	if json.Unmarshal(message, &m) != nil || m.Payload.IsInMultiAction {
		return nil, nil
	}
	down, up := deck.KeyEvent{Change: deck.KeyDown, Key: m.Context}, deck.KeyEvent{Change: deck.KeyUp, Key: m.Context}
	switch at := m.Payload.Coordinates; m.Event {
	case "keyDown", "dialDown":
		return []deck.KeyEvent{down}, nil
	case "keyUp", "dialUp":
		return []deck.KeyEvent{up}, nil
	case "touchTap":
		return []deck.KeyEvent{down, up}, nil
	case "dialRotate":
		return []deck.KeyEvent{{Change: deck.KeyTurned, Key: m.Context, Ticks: m.Payload.Ticks}}, nil
	case "willAppear":
		if at == nil {
			return nil, nil
		}
		role := deck.KeyRole(strings.TrimPrefix(m.Action, UUID+"."))
		a.placed[m.Context] = deck.PlacedKey{ID: m.Context, Role: role, Pad: m.Device, Column: at.Column, Row: at.Row, Dial: m.Payload.Controller == "Encoder"}
	case "willDisappear":
		delete(a.placed, m.Context)
	case "deviceDidConnect", "deviceDidDisconnect":
		a.unplugged[m.Device] = m.Event == "deviceDidDisconnect"
	case "systemDidWakeUp":
	default:
		return nil, nil
	}
	shown := slices.DeleteFunc(slices.Collect(maps.Values(a.placed)), func(key deck.PlacedKey) bool { return a.unplugged[key.Pad] })
	return []deck.KeyEvent{{Change: deck.KeysPlaced, Keys: shown}}, nil
}

// Picture is the message that shows a data URL on a key.
func (*App) Picture(key deck.PlacedKey, url string) any {
	if key.Dial {
		return object{"event": "setFeedback", "context": key.ID, "payload": object{stripItem: url}}
	}
	return object{"event": "setImage", "context": key.ID, "payload": object{"image": url, "target": 0}}
}

// Alert is the message that flashes a warning on a key.
func (*App) Alert(key deck.PlacedKey) any { return object{"event": "showAlert", "context": key.ID} }
