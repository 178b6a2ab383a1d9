// Package carry takes a conversation elsewhere: as Markdown, or as an encrypted archive that resumes on another machine.
package carry

import (
	"archive/tar"
	"bufio"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"filippo.io/age"

	"deckd/actors/deck"
	"deckd/drivers/agent/carry"
)

// An archive is a .tar.gz file inside age: the manifest, and then the agent's files under their prefix.
const (
	formatVersion = 1
	manifestName  = "deckd-export.json"
	filePrefix    = "files/"

	maxBytes, maxFiles = 2 << 30, 10_000
	maxManifestBytes   = 64 << 10
)

var errTooLarge = fmt.Errorf("it is over the limit of %d GiB and %d files", maxBytes>>30, maxFiles)

type manifest struct {
	Format     int       `json:"format"`
	Agent      string    `json:"agent"`
	Session    string    `json:"session"`
	Title      string    `json:"title,omitempty"`
	Cwd        string    `json:"cwd"`
	ExportedAt time.Time `json:"exported_at"`
}

// tally holds an archive to its limits.
type tally struct{ files, bytes int64 }

func (t *tally) add(size int64) error {
	if t.files++; t.files > maxFiles || size > maxBytes-t.bytes {
		return errTooLarge
	}
	t.bytes += size
	return nil
}

// interruptible ends a long copy with its context.
type interruptible struct {
	io.Reader
	cause func() error
}

func (i interruptible) Read(into []byte) (int, error) {
	if err := i.cause(); err != nil {
		return 0, err
	}
	return i.Reader.Read(into)
}

func writeArchive(ctx context.Context, to io.Writer, about manifest, stage string, recipients []age.Recipient) error {
	sealed, err := age.Encrypt(to, recipients...)
	if err != nil {
		return err
	}
	packed, _ := gzip.NewWriterLevel(sealed, gzip.BestSpeed) // The level is valid.
	files := tar.NewWriter(packed)
	add := func(name string, size int64, content io.Reader) error {
		err := files.WriteHeader(&tar.Header{Name: name, Size: size, Mode: 0o600, ModTime: about.ExportedAt})
		if err == nil {
			_, err = io.Copy(files, interruptible{content, ctx.Err})
		}
		return err
	}
	text, _ := json.MarshalIndent(about, "", "  ") // It holds only texts, a number and a time.
	if err := add(manifestName, int64(len(text)), strings.NewReader(string(text))); err != nil {
		return err
	}
	var sum tally
	err = fs.WalkDir(os.DirFS(stage), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		file, err := os.Open(filepath.Join(stage, name))
		if err != nil {
			return err
		}
		defer file.Close()
		info, err := file.Stat()
		if err == nil {
			err = sum.add(info.Size())
		}
		if err != nil {
			return err
		}
		return add(filePrefix+name, info.Size(), file)
	})
	if err != nil {
		return err
	}
	return errors.Join(files.Close(), packed.Close(), sealed.Close())
}

// readArchive unpacks into an empty folder, and returns only once the last byte has proved genuine.
func readArchive(ctx context.Context, opened io.Reader, stage string) (about manifest, names []string, err error) {
	unpacked, err := gzip.NewReader(interruptible{opened, ctx.Err})
	if errors.Is(err, gzip.ErrHeader) {
		return about, nil, errForeign
	} else if err != nil {
		return about, nil, damaged(err)
	}
	files := tar.NewReader(unpacked)
	if about, err = readManifest(files); err != nil {
		return about, nil, err
	}
	for sum := (tally{}); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return about, nil, damaged(err)
		}
		name, ours := strings.CutPrefix(header.Name, filePrefix)
		path, err := filepath.Localize(name)
		if !ours || err != nil || name == "." || strings.Contains(name, `\`) || header.Typeflag != tar.TypeReg {
			return about, nil, fmt.Errorf("it holds %q, which is no plain file inside its folder", deck.Line(header.Name, deck.SummaryLimit))
		}
		if err := sum.add(header.Size); err != nil {
			return about, nil, err
		}
		err = carry.Create(filepath.Join(stage, path), func(out *bufio.Writer) error {
			_, err := io.CopyN(out, files, header.Size)
			return err
		})
		if errors.As(err, new(*fs.PathError)) && !errors.Is(err, fs.ErrExist) {
			return about, nil, err
		} else if err != nil {
			return about, nil, damaged(err)
		}
		names = append(names, name)
	}
	const padding = 1 << 20 // tar's programs round a file up, by far less.
	if _, err := io.CopyN(io.Discard, unpacked, padding); !errors.Is(err, io.EOF) {
		return about, nil, damaged(err)
	}
	return about, names, nil
}

var errForeign = errors.New("it is no archive of `deckctl export`")

func damaged(cause error) error {
	if cause == nil {
		cause = errors.New("more follows its end")
	}
	return fmt.Errorf("it is damaged or cut short (%w); copy it again", cause)
}

func readManifest(files *tar.Reader) (about manifest, err error) {
	header, err := files.Next()
	switch {
	case err != nil && !errors.Is(err, tar.ErrHeader):
		return about, damaged(err)
	case err != nil || header.Name != manifestName || header.Size > maxManifestBytes:
		return about, errForeign
	}
	switch err := json.NewDecoder(files).Decode(&about); {
	case about.Format > formatVersion:
		return about, fmt.Errorf("it has format %d, and this deckctl reads up to %d; update deckd here", about.Format, formatVersion)
	case err != nil:
		return about, damaged(err)
	case about.Format < 1 || !deck.ValidID(about.Session):
		return about, errForeign
	}
	return about, nil
}
