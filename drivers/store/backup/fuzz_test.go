package backup

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func FuzzADamagedBackupIsRefusedOrWhole(f *testing.F) {
	const content = "what the store held"
	names, dir := []string{"deckd.db"}, f.TempDir()
	var sound bytes.Buffer
	err := os.WriteFile(filepath.Join(dir, names[0]), []byte(content), 0o600)
	if err := errors.Join(err, pack(&sound, manifest{Format: format, Store: "sqlite"}, dir, names)); err != nil {
		f.Fatal(err)
	}
	f.Add(uint16(0), byte(0), uint16(0))
	f.Add(uint16(150), byte(1), uint16(0))
	f.Add(uint16(0), byte(0), uint16(1))
	f.Fuzz(func(t *testing.T, at uint16, flip byte, cut uint16) {
		file, into := bytes.Clone(sound.Bytes()), t.TempDir()
		file[int(at)%len(file)] ^= flip
		_, err := unpack(bytes.NewReader(file[:len(file)-int(cut)%len(file)]), into, "sqlite", names)
		if got, _ := os.ReadFile(filepath.Join(into, names[0])); err == nil && string(got) != content || err != nil && flip == 0 && cut == 0 {
			t.Errorf("it holds %q (%v)", got, err)
		}
	})
}
