package backup

import (
	"archive/tar"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	format       = 1
	manifestName = "deckd-backup.json"
)

// manifest is the first member of the file.
type manifest struct {
	Format    int       `json:"format"`
	Store     string    `json:"store"`
	Schema    string    `json:"schema,omitempty"` // PostgreSQL's
	Version   string    `json:"version"`
	CreatedAt time.Time `json:"created_at"`
}

// pack writes a .tar.gz, whose checksum shows any damage.
func pack(to io.Writer, about manifest, dir string, names []string) error {
	text, err := json.Marshal(about)
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, manifestName), text, 0o600)
	}
	if err != nil {
		return err
	}
	zipped, _ := gzip.NewWriterLevel(to, gzip.BestSpeed) // The level is valid.
	archive := tar.NewWriter(zipped)
	for _, name := range append([]string{manifestName}, names...) {
		if err := add(archive, filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return errors.Join(archive.Close(), zipped.Close())
}

func add(archive *tar.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err == nil {
		err = archive.WriteHeader(&tar.Header{Name: info.Name(), Size: info.Size(), Mode: 0o600, ModTime: info.ModTime()})
	}
	if err == nil {
		_, err = io.Copy(archive, file)
	}
	return err
}

// unpack puts the members that a store of this kind needs into dir, and reads on to the checksum.
func unpack(from io.Reader, dir, kind string, names []string) (about manifest, err error) {
	const maxManifest = 4 << 10
	foreign := errors.New("it is not a backup of deckd")
	zipped, err := gzip.NewReader(from)
	if err != nil {
		return about, foreign
	}
	archive := tar.NewReader(zipped)
	header, err := archive.Next()
	switch {
	case err != nil || header.Name != manifestName || json.NewDecoder(io.LimitReader(archive, maxManifest)).Decode(&about) != nil:
		return about, foreign
	case about.Format > format:
		return about, errors.New("a newer deckd made it; update deckd")
	case about.Store != kind:
		return about, fmt.Errorf("it is of a %q store and deckd is set to use %q; change database.url to match", about.Store, kind)
	}
	for missing := slices.Clone(names); len(missing) > 0; missing = missing[1:] {
		if header, err := archive.Next(); err != nil || header.Name != missing[0] {
			return about, fmt.Errorf("it is damaged: it lacks %s", missing[0])
		}
		if err := extract(archive, filepath.Join(dir, missing[0])); err != nil {
			return about, blame(err)
		}
	}
	_, err = io.Copy(io.Discard, zipped) //nolint:gosec // The owner's own file, of any size.
	return about, blame(err)
}

func extract(from io.Reader, path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, from)
	return errors.Join(err, file.Sync(), file.Close())
}

// blame tells a bad file from a bad disk.
func blame(err error) error {
	if _, disk := errors.AsType[*fs.PathError](err); err == nil || disk {
		return err
	}
	return fmt.Errorf("it is damaged: %w", err)
}
