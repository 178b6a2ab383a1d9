package hookfile

import (
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"deckd/drivers/safefile"
)

const statusLineKey = "statusLine"

// Relay is how one deckd home wraps Claude Code's statusLine command. The user's text stays between Before
// and After as it was spelled, so undoing it needs no receipt and keeps any edit that they make to it.
type Relay struct {
	Before, After string
	// Alone is the command for a user who has no status line.
	Alone string
	// Mark tells this home's relay, even an altered one.
	Mark string
}

// RelayState says whether a file has the relay.
type RelayState int

// The states.
const (
	RelayOff RelayState = iota
	RelayOn
	RelayAltered // its own text has been edited, so deckd leaves it alone
)

func (r Relay) state(command string) RelayState {
	_, wrapped := unwrap(command, r.Before, r.After)
	switch {
	case r.Mark == "" || !strings.Contains(command, r.Mark):
		return RelayOff
	case wrapped || command == r.Alone:
		return RelayOn
	}
	return RelayAltered
}

func unwrap(text, before, after string) (string, bool) {
	text, starts := strings.CutPrefix(text, before)
	text, ends := strings.CutSuffix(text, after)
	return text, starts && ends
}

func (d *document) statusCommand() *hujson.Value {
	return member(member(&d.root, statusLineKey), "command")
}

// spell gives text as it stands inside a JSON string.
func (d *document) spell(text string) string {
	quoted := string(d.render(text, "").Value.(hujson.Literal))
	return quoted[1 : len(quoted)-1]
}

func (d *document) addRelay(r Relay) error {
	line, command := member(&d.root, statusLineKey), d.statusCommand()
	switch {
	case line == nil:
		d.add(&d.root, 0, statusLineKey, entry{Type: "command", Command: r.Alone})
	case literal(member(line, "type")).String() != "command" || literal(command).Kind() != '"':
		return d.errorAt(line.StartOffset, `"statusLine" must be an object with "type": "command" and a command`)
	default:
		own := string(literal(command))
		command.Value = hujson.Literal(`"` + d.spell(r.Before) + own[1:len(own)-1] + d.spell(r.After) + `"`)
	}
	return nil
}

func (d *document) removeRelay(r Relay) {
	line, command := member(&d.root, statusLineKey), d.statusCommand()
	if own, wrapped := unwrap(literal(command).String(), r.Before, r.After); !wrapped {
		prune(&d.root, func(setting item) bool { return setting.value == line })
	} else if spelled, intact := unwrap(string(literal(command)), `"`+d.spell(r.Before), d.spell(r.After)+`"`); intact {
		command.Value = hujson.Literal(`"` + spelled + `"`)
	} else { // Another program has written the file again, with other escapes.
		command.Value = d.render(own, "").Value
	}
}

// CheckRelay says whether SetRelay would change the file, or why it would refuse.
func (f File) CheckRelay(on bool) (changes bool, err error) {
	change, err := f.prepareRelay(on)
	return change.needed, err
}

// SetRelay adds or removes the relay. Add it after the hooks and remove it before them: their receipt covers an empty file.
func (f File) SetRelay(on bool) error {
	change, err := f.prepareRelay(on)
	if err != nil || !change.needed {
		return err
	}
	return safefile.Write(change.target, change.content, change.mode)
}

func (f File) prepareRelay(on bool) (change, error) {
	current, err := f.read()
	if err != nil {
		return change{}, err
	}
	switch state := f.Relay.state(literal(current.statusCommand()).String()); {
	case on && state == RelayOff:
		if err := current.addRelay(f.Relay); err != nil {
			return change{}, fmt.Errorf("%s, %w", f.Path, err)
		}
	case !on && state == RelayOn:
		current.removeRelay(f.Relay)
	default:
		return change{}, nil
	}
	next := change{onDisk: current, needed: true}
	next.content = current.bytes()
	return next, f.checkWritable(current.target)
}
