// Package records keeps each terminal's record in a private file. They stay out of the store,
// since an environment holds keys that belong in no backup or shared database.
package records

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"deckd/actors/terminal"
	"deckd/drivers/safefile"
)

// Folder implements terminal.Records.
type Folder string

func (f Folder) path(id string) string { return filepath.Join(string(f), id+".json") }

// Load implements terminal.Records.
func (f Folder) Load() (records []*terminal.Record, failures error) {
	entries, err := os.ReadDir(string(f))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		id, isRecord := strings.CutSuffix(entry.Name(), ".json")
		if !isRecord {
			continue
		}
		var record terminal.Record
		text, err := os.ReadFile(f.path(id))
		if err == nil {
			err = json.Unmarshal(text, &record)
		}
		if err == nil && (record.Version != terminal.RecordVersion || record.ID != id) {
			err = errors.New("it is not a record of this deckd's format")
		}
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", f.path(id), err))
		} else {
			records = append(records, &record)
		}
	}
	return records, failures
}

// Save implements terminal.Records.
func (f Folder) Save(record *terminal.Record) error {
	text, err := json.Marshal(record)
	if err != nil {
		return err
	}
	return safefile.Write(f.path(record.ID), text, 0o600)
}

// Delete implements terminal.Records.
func (f Folder) Delete(id string) error {
	return safefile.Remove(filepath.Join(string(f), id+".settings"), f.path(id))
}
