// Package ulanzi speaks the plugin protocol of Ulanzi Studio.
package ulanzi

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// UUID names the plugin, which Studio tells from an action by its four parts.
const UUID = "com.ulanzi.ulanzistudio.deckd"

type object = map[string]any

// address is how Studio names a placed action.
type address struct {
	UUID     string `json:"uuid"`
	Key      string `json:"key"` // COLUMN_ROW
	ActionID string `json:"actionid"`
}

func (a address) id() string { return a.UUID + " " + a.Key + " " + a.ActionID }

func addressOf(key deck.PlacedKey) object {
	uuid, rest, _ := strings.Cut(key.ID, " ")
	place, action, _ := strings.Cut(rest, " ")
	return object{"uuid": uuid, "key": place, "actionid": action}
}

// App is one connection to Studio.
type App struct {
	placed map[string]deck.PlacedKey // by place, which one action has at a time
	down   string
}

// New starts without keys.
func New() *App { return &App{placed: map[string]deck.PlacedKey{}} }

// Greeting is the first message.
func (*App) Greeting() any { return object{"code": 0, "cmd": "connected", "uuid": UUID} }

// Hear translates a message, and returns the receipt that Studio expects for each but its own receipts.
func (a *App) Hear(message []byte) (events []deck.KeyEvent, reply any) {
	var m struct {
		address
		Cmd, CmdType  string
		Code          *int
		Active, Param json.RawMessage
	}
	var receipt object
	if json.Unmarshal(message, &m) != nil || json.Unmarshal(message, &receipt) != nil || m.Cmd == "" || m.Code != nil && m.CmdType != "REQUEST" {
		return nil, nil
	}
	receipt["code"] = 0
	down := deck.KeyEvent{Change: deck.KeyDown, Key: m.id()}
	switch m.Cmd {
	case "keydown":
		a.down = m.id()
		return []deck.KeyEvent{down}, receipt
	case "run": // A click. It follows keydown, where Studio sends that.
		if a.down != m.id() {
			events = append(events, down)
		}
		a.down = ""
		return append(events, deck.KeyEvent{Change: deck.KeyUp, Key: m.id()}), receipt
	case "add":
		a.show(m.address)
	case "setactive":
		if strings.Trim(string(m.Active), `"`) == "true" {
			a.show(m.address)
		} else {
			a.hide(m.address)
		}
	case "clear":
		var cleared []address
		_ = json.Unmarshal(m.Param, &cleared) // Anything else clears nothing.
		for _, at := range cleared {
			a.hide(at)
		}
	default:
		return nil, receipt
	}
	return []deck.KeyEvent{{Change: deck.KeysPlaced, Keys: slices.Collect(maps.Values(a.placed))}}, receipt
}

func (a *App) show(at address) {
	key := deck.PlacedKey{ID: at.id(), Role: deck.KeyRole(strings.TrimPrefix(at.UUID, UUID+"."))}
	if _, err := fmt.Sscanf(at.Key, "%d_%d", &key.Column, &key.Row); err == nil {
		a.placed[at.Key] = key
	}
}

func (a *App) hide(at address) {
	if a.placed[at.Key].ID == at.id() {
		delete(a.placed, at.Key)
	}
}

// Picture is the message that shows a data URL on a key.
func (*App) Picture(key deck.PlacedKey, url string) any {
	const fromData = 1
	state := addressOf(key)
	maps.Copy(state, object{"type": fromData, "data": url, "textData": "", "showtext": false})
	return object{"cmd": "state", "uuid": UUID, "key": "", "actionid": "", "param": object{"statelist": []object{state}}}
}

// Alert is the message that flashes a warning on a key.
func (*App) Alert(key deck.PlacedKey) any {
	alert := addressOf(key)
	alert["cmd"] = "showAlert"
	return alert
}
