package carry

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"deckd/actors/deck"
)

func FuzzAnArchiveStaysInItsFolder(f *testing.F) {
	const sound = `{"format":1,"agent":"claude","session":"s"}`
	for _, name := range []string{"files/a/b.jsonl", "files/../a", "/a", "files/a//b", `files/a\b`, "files/."} {
		f.Add(sound, name, byte(tar.TypeReg))
	}
	f.Add(sound, "files/a", byte(tar.TypeSymlink))
	f.Add(`{"format":1,"session":"../s"}`, "files/a", byte(tar.TypeReg))
	f.Fuzz(func(t *testing.T, about, name string, kind byte) {
		var file bytes.Buffer
		zipped, _ := gzip.NewWriterLevel(&file, gzip.NoCompression)
		files := tar.NewWriter(zipped)
		err := files.WriteHeader(&tar.Header{Name: manifestName, Size: int64(len(about))})
		_, _ = io.WriteString(files, about)
		if errors.Join(err, files.WriteHeader(&tar.Header{Name: name, Typeflag: kind, Linkname: "a"}), files.Close(), zipped.Close()) != nil {
			t.Skip()
		}
		root := t.TempDir()
		stage := filepath.Join(root, "stage")
		read, names, err := readArchive(t.Context(), &file, stage)
		if beside, _ := os.ReadDir(root); len(beside) > 1 || len(beside) == 1 && beside[0].Name() != "stage" || err == nil && !deck.ValidID(read.Session) {
			t.Errorf("%+v left %v", read, beside)
		}
		for _, name := range names {
			if info, err := os.Lstat(filepath.Join(stage, name)); err != nil || !info.Mode().IsRegular() || !filepath.IsLocal(name) {
				t.Errorf("%q is no plain file (%v)", name, err)
			}
		}
	})
}

func TestAPassphraseMayBeSavedAsWindowsDoes(t *testing.T) {
	s := secrets{passphraseFile: filepath.Join(t.TempDir(), "phrase")}
	for _, saved := range []string{"é b ", "\ufeffé b \r\nmore", "\xff\xfe\xe9\x00 \x00b\x00 \x00\r\x00\n\x00"} {
		err := os.WriteFile(s.passphraseFile, []byte(saved), 0o600)
		if got, unread := s.passphrase(""); got != "é b " {
			t.Errorf("%q gives %q (%v, %v)", saved, got, err, unread)
		}
	}
}
