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

const (
	// UUID names the plugin, which Studio tells from an action by its four parts.
	UUID = "com.ulanzi.ulanzistudio.deckd"
	// Folder is its name among the installed ones.
	Folder = "com.ulanzi.deckd.ulanziPlugin"
)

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
	active []deck.PlacedKey // oldest first; Studio also adds the actions of pages that are not on show
	down   string
}

// New starts without keys.
func New() *App { return new(App) }

// Greeting is the first message.
func (*App) Greeting() any { return object{"code": 0, "cmd": "connected", "uuid": UUID} }

// Hear translates a message, and returns the receipt that Studio expects for each but its own receipts.
func (a *App) Hear(message []byte) (events []deck.KeyEvent, reply any) {
	var m struct {
		address
		Cmd, CmdType    string
		Code            *int
		IsInMultiAction bool
		Active, Param   json.RawMessage
	}
	var receipt object
	if json.Unmarshal(message, &m) != nil || json.Unmarshal(message, &receipt) != nil || m.Cmd == "" || m.Code != nil && m.CmdType != "REQUEST" {
		return nil, nil
	}
	if receipt["code"] = 0; m.IsInMultiAction {
		return nil, receipt
	}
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
	case "keyup":
		a.down = ""
		return nil, receipt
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
	return []deck.KeyEvent{{Change: deck.KeysPlaced, Keys: a.uppermost()}}, receipt
}

func (a *App) show(at address) {
	// An action that is dragged to another key keeps its id.
	a.active = slices.DeleteFunc(a.active, func(key deck.PlacedKey) bool { return addressOf(key)["actionid"] == at.ActionID })
	key := deck.PlacedKey{ID: at.id(), Role: deck.KeyRole(strings.TrimPrefix(at.UUID, UUID+"."))}
	if _, err := fmt.Sscanf(at.Key, "%d_%d", &key.Column, &key.Row); err == nil {
		a.active = append(a.active, key)
	}
}

func (a *App) hide(at address) {
	a.active = slices.DeleteFunc(a.active, func(key deck.PlacedKey) bool { return key.ID == at.id() })
}

// uppermost picks the newest action of each place.
func (a *App) uppermost() []deck.PlacedKey {
	places := map[[2]int]deck.PlacedKey{}
	for _, key := range a.active {
		places[[2]int{key.Column, key.Row}] = key
	}
	return slices.Collect(maps.Values(places))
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
