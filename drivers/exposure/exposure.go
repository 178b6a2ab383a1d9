// Package exposure keeps the choice of `deckctl expose` in a file. It is not in the store,
// so that a backup that is restored on another machine opens no port there.
package exposure

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"deckd/actors/reach"
	"deckd/drivers/safefile"
)

// File implements reach.Store.
type File string

// Load returns the zero choice if none was made.
func (f File) Load() (choice reach.Choice, err error) {
	text, err := os.ReadFile(string(f))
	if err == nil {
		err = json.Unmarshal(text, &choice)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return reach.Choice{}, fmt.Errorf("cannot read %s (%w); choose again with `deckctl expose lan|tailscale|off`", f, err)
	}
	return choice, nil
}

// Save replaces the choice.
func (f File) Save(choice reach.Choice) error {
	text, err := json.Marshal(choice)
	if err != nil {
		return err
	}
	return safefile.Write(string(f), text, 0o600)
}
