package keysim

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

type studio struct{ plugin string }

// Ulanzi starts Ulanzi Studio, for the plugin of a UUID.
func Ulanzi(plugin string) *App { return start(studio{plugin}) }

type studioAddress struct {
	UUID     string `json:"uuid"`
	Key      string `json:"key"`
	ActionID string `json:"actionid"`
}

func addressOf(key *Key) studioAddress {
	return studioAddress{key.Action, fmt.Sprintf("%d_%d", key.Column, key.Row), key.id}
}

func (at studioAddress) check(a *App) error {
	if key := a.keys[at.ActionID]; key != nil && addressOf(key) != at {
		return fmt.Errorf("%+v is not where that action is", at)
	}
	return nil
}

func (s studio) take(a *App, message []byte) (err error) {
	var m struct {
		studioAddress
		Cmd   string          `json:"cmd"`
		Code  *int            `json:"code"`
		Param json.RawMessage `json:"param"`
	}
	var param struct {
		States []struct {
			studioAddress
			Type int    `json:"type"`
			Data string `json:"data"`
		} `json:"statelist"`
	}
	if err := json.Unmarshal(message, &m); err != nil {
		return err
	}
	switch {
	case !a.registered && m.Cmd == "connected" && m.UUID == s.plugin && strings.Count(m.UUID, ".") == 3:
		a.registered = true
	case a.registered && m.Code != nil && m.Cmd != "state": // A receipt. One for a receipt would never end.
	case a.registered && m.Cmd == "showAlert":
		a.alert(m.ActionID)
		return m.check(a)
	case a.registered && m.Code == nil && m.Cmd == "state" && json.Unmarshal(m.Param, &param) == nil:
		for _, state := range param.States {
			if state.Type != 1 {
				return fmt.Errorf("a state of type %d has no data", state.Type)
			}
			err = errors.Join(err, state.check(a), a.show(state.ActionID, state.Data, false))
		}
		a.send(object{"cmd": "state", "code": 0, "uuid": m.UUID})
	default:
		return fmt.Errorf("unexpected: %.100s", message)
	}
	return err
}

func (studio) events(key *Key, names ...string) (events []object) {
	for _, name := range names {
		at := addressOf(key)
		events = append(events, object{"cmd": name, "uuid": at.UUID, "key": at.Key, "actionid": at.ActionID, "param": nil})
	}
	return events
}

func (s studio) place(key *Key) []object { return s.events(key, "add", "paramfromapp") }
func (s studio) down(key *Key) []object  { return s.events(key, "keydown") }
func (s studio) up(key *Key) []object    { return s.events(key, "run", "keyup") }
func (studio) remove(key *Key) []object {
	return []object{{"cmd": "clear", "param": []studioAddress{addressOf(key)}}}
}
