package link

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"deckd/actors/deck"
	"deckd/drivers/safefile"
)

// File implements relay.Settings. It is not in the store, so that a backup holds no token and relays nowhere.
type File string

// Load returns the zero value if there is no hub.
func (f File) Load() (hub deck.NewRelay, err error) {
	text, err := os.ReadFile(string(f))
	if err == nil {
		err = json.Unmarshal(text, &hub)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return deck.NewRelay{}, fmt.Errorf("cannot read %s (%w); use `deckctl relay set` again", f, err)
	}
	return hub, nil
}

// Save replaces the hub.
func (f File) Save(hub deck.NewRelay) error {
	text, err := json.Marshal(hub)
	if err != nil {
		return err
	}
	return safefile.Write(string(f), text, 0o600)
}
