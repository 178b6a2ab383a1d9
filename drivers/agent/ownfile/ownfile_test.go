package ownfile_test

import (
	"os"
	"path/filepath"
	"testing"

	"deckd/drivers/agent/connect"
	"deckd/drivers/agent/ownfile"
	"deckd/drivers/safefile"
)

func TestAFailedRemovalKeepsItsReceipt(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	dir := t.TempDir()
	file := filepath.Join(dir, "plugins", "deckd")
	set := ownfile.Set{Files: map[string][]byte{file: []byte(ownfile.Mark)}, Receipts: filepath.Join(dir, "receipts")}
	must(set.Install())
	var plan connect.Plan
	must(set.PlanRemoval(&plan))

	// Not even root can delete a folder that holds something.
	must(os.Remove(file))
	must(os.MkdirAll(filepath.Join(file, "within"), 0o700))
	if err := plan.Steps[0].Do(t.Context()); err == nil || !safefile.Exists(set.Receipts) {
		t.Errorf("the removal gives %v, and the receipt is kept: %t", err, safefile.Exists(set.Receipts))
	}
}
