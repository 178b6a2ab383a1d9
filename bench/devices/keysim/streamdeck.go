package keysim

import (
	"encoding/json"
	"fmt"
)

const instance, deviceID = "5A1D0C0FFEE", "DEVICE1"

type streamDeck struct{ stripItem string }

// StreamDeck starts Elgato's app. stripItem is the key of the picture in the plugin's layout for dials.
func StreamDeck(stripItem string) *App { return start(streamDeck{stripItem}) }

// StreamDeckArguments are those that Elgato's app starts a plugin with.
func (a *App) StreamDeckArguments() []string {
	return []string{"-port", a.Port(), "-pluginUUID", instance, "-registerEvent", "registerPlugin", "-info", `{"devicePixelRatio":2,"devices":[{"id":"` + deviceID + `","type":7}]}`}
}

// Turn turns a dial of a Stream Deck.
func (a *App) Turn(key *Key, ticks int) {
	event := streamDeck{}.event("dialRotate", key)[0]
	event["payload"].(object)["ticks"] = ticks
	a.locked(func() { a.send(event) })
}

func (s streamDeck) take(a *App, message []byte) error {
	var m struct {
		Event   string `json:"event"`
		UUID    string `json:"uuid"`
		Context string `json:"context"`
		Payload object `json:"payload"`
	}
	if err := json.Unmarshal(message, &m); err != nil {
		return err
	}
	switch {
	case !a.registered && m.Event == "registerPlugin" && m.UUID == instance:
		a.registered = true
		a.send(object{"event": "deviceDidConnect", "device": deviceID, "deviceInfo": object{"type": 7}})
	case a.registered && m.Event == "setImage":
		return a.show(m.Context, fmt.Sprint(m.Payload["image"]), false)
	case a.registered && m.Event == "setFeedback":
		return a.show(m.Context, fmt.Sprint(m.Payload[s.stripItem]), true)
	case a.registered && m.Event == "showAlert":
		a.alert(m.Context)
	default:
		return fmt.Errorf("unexpected: %.100s", message)
	}
	return nil
}

func (streamDeck) event(name string, key *Key) []object {
	payload := object{"controller": "Keypad", "settings": object{}, "isInMultiAction": false, "coordinates": object{"column": key.Column, "row": key.Row}}
	if key.Dial {
		payload["controller"] = "Encoder"
	}
	return []object{{"event": name, "action": key.Action, "context": key.id, "device": deviceID, "payload": payload}}
}

func (s streamDeck) input(motion string, key *Key) []object {
	if key.Dial {
		return s.event("dial"+motion, key)
	}
	return s.event("key"+motion, key)
}

func (s streamDeck) place(key *Key) []object {
	return append(s.event("willAppear", key), s.event("titleParametersDidChange", key)...)
}
func (s streamDeck) remove(key *Key) []object { return s.event("willDisappear", key) }
func (s streamDeck) down(key *Key) []object   { return s.input("Down", key) }
func (s streamDeck) up(key *Key) []object     { return s.input("Up", key) }
