package hookfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"deckd/drivers/safefile"
)

// receipt holds nothing of the settings but the shape of what was empty, so none of their secrets.
type receipt struct {
	MadeFile    bool      `json:"made_file,omitempty"`
	MadeFolders []string  `json:"made_folders,omitempty"`
	Vacancies   vacancies `json:"vacancies,omitempty"`
}

func loadReceipts(path string) (map[string]receipt, error) {
	receipts := map[string]receipt{}
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return receipts, nil
	}
	if err != nil {
		return nil, err
	}
	if json.Unmarshal(content, &receipts) != nil || receipts == nil {
		return nil, fmt.Errorf("%s is damaged and must be deleted", path)
	}
	return receipts, nil
}

// saveReceipt records the file's receipt; nil forgets it.
func (f File) saveReceipt(current *receipt) error {
	receipts, err := loadReceipts(f.Receipts)
	if err != nil {
		return err
	}
	if delete(receipts, f.Path); current != nil {
		receipts[f.Path] = *current
	}
	if len(receipts) == 0 {
		return safefile.Remove(f.Receipts)
	}
	content, err := json.Marshal(receipts)
	if err != nil {
		return err
	}
	return safefile.Write(f.Receipts, content, 0o600)
}
