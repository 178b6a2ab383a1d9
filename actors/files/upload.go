package files

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"
	"unicode"

	"deckd/actors/chat"
	"deckd/actors/deck"
)

const (
	// uploadLife is how long an upload may take, and how long its last part can be repeated.
	uploadLife = time.Hour
	maxUploads = 1024
	// With its prefix, a name stays far below the 255 bytes of any file system.
	maxStem, maxExtension = 100, 16
	draftSuffix           = ".part"
)

type upload struct {
	deck.Upload // but for Received and Image
	record      chat.Record
	began       time.Time
	received    atomic.Int64

	writing sync.Mutex
	image   bool
}

func draftName(id string) string { return "." + id + draftSuffix }

func isDraft(name string) bool {
	return strings.HasPrefix(name, ".") && strings.HasSuffix(name, draftSuffix)
}

// storedName needs no quotes in a shell or a prompt. By its prefix it is no other file's name, no device's,
// and none that an agent takes instructions from.
func storedName(given string) string {
	given = strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.L, unicode.M, unicode.Nd) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, given[strings.LastIndexAny(given, `/\`)+1:])
	extension := filepath.Ext(given)
	if len(extension) > maxExtension {
		extension = ""
	}
	stem := strings.TrimSuffix(given, extension)
	stem = strings.ToValidUTF8(stem[:min(len(stem), maxStem)], "")
	return strings.TrimRight(strings.ToLower(rand.Text()[:8])+"-"+stem+extension, ".-")
}

func (f *Files) dropAbandoned() {
	maps.DeleteFunc(f.uploads, func(_ string, u *upload) bool { return time.Since(u.began) > uploadLife })
}

// Start announces a file, whose parts Write then takes.
func (f *Files) Start(record chat.Record, name string, size int64) (deck.Upload, error) {
	switch {
	case size < 0:
		return deck.Upload{}, deck.Errorf(deck.Invalid, "the size cannot be negative")
	case size > deck.MaxUploadBytes:
		return deck.Upload{}, deck.Errorf(deck.TooLarge, "the file is over the limit of %d MiB; copy it to that machine another way, and name its path", deck.MaxUploadBytes>>20)
	}
	u := &upload{record: record, began: time.Now()}
	u.Upload = deck.Upload{ID: rand.Text(), Path: filepath.Join(f.folder(record), storedName(name)), Size: size}
	if err := f.admit(u); err != nil {
		return deck.Upload{}, err
	}
	if size == 0 { // No part will follow.
		return u.Upload, diskError(f.store(u, 0, nil))
	}
	return u.Upload, nil
}

func (f *Files) admit(u *upload) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.dropAbandoned(); len(f.uploads) >= maxUploads {
		return deck.Errorf(deck.TooMany, "deckd takes %d uploads an hour; pack the files into one", maxUploads)
	}
	if err := f.reserve(u.Size); err != nil {
		return err
	}
	f.uploads[u.ID] = u
	return nil
}

// Write takes a part of an upload. A repeat changes nothing.
func (f *Files) Write(id string, offset int64, part []byte) (deck.Upload, error) {
	f.mu.Lock()
	f.dropAbandoned()
	u := f.uploads[id]
	f.mu.Unlock()
	if u == nil {
		return deck.Upload{}, deck.Errorf(deck.NotFound, "the upload took over an hour, or deckd has restarted; attach the file again")
	}
	u.writing.Lock()
	defer u.writing.Unlock()
	var err error
	switch received, end := u.received.Load(), offset+int64(len(part)); {
	case offset > received:
		err = deck.Errorf(deck.Conflict, "a part is missing; go on at offset %d", received)
	case end > u.Size:
		err = deck.Errorf(deck.TooLarge, "this is more than the %d bytes that were announced", u.Size)
	case end > received:
		err = diskError(f.store(u, offset, part))
	}
	state := u.Upload
	state.Received, state.Image = u.received.Load(), u.image
	return state, err
}

// store gives the file its name only once it is whole, so that no agent reads half of it.
func (f *Files) store(u *upload, offset int64, part []byte) error {
	folder, err := f.openFolder(u.record)
	if err != nil {
		return err
	}
	defer folder.Close()
	flags := os.O_RDWR
	if offset == 0 {
		flags |= os.O_CREATE
	}
	draft, err := folder.OpenFile(draftName(u.ID), flags, 0o600)
	if err != nil {
		return err
	}
	_, err = draft.WriteAt(part, offset)
	end := offset + int64(len(part))
	image := end == u.Size && checkImage(sniff(draft), u.Size) == nil
	if err = errors.Join(err, draft.Close()); err == nil && end == u.Size {
		err = folder.Rename(draftName(u.ID), filepath.Base(u.Path))
	}
	if err == nil {
		u.image = image
		u.received.Store(end)
	}
	return err
}

// diskError tells the sender of a full disk, where an internal error would hide it.
func diskError(err error) error {
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		return deck.Errorf(deck.Conflict, "deckd cannot store the file: %v", failure.Err)
	}
	return err
}

// keep stores a whole file under a name that is deckd's own.
func (f *Files) keep(record chat.Record, name string, size int64, content io.Reader) error {
	f.mu.Lock()
	err := f.reserve(size)
	f.mu.Unlock()
	if err != nil {
		return err
	}
	folder, err := f.openFolder(record)
	if err != nil {
		return err
	}
	defer folder.Close()
	id := rand.Text()
	draft, err := folder.OpenFile(draftName(id), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(draft, content)
	if err = errors.Join(err, draft.Close()); err != nil {
		return errors.Join(err, folder.Remove(draftName(id)))
	}
	return folder.Rename(draftName(id), name)
}

func cause(err error) string {
	if failure, ok := errors.AsType[*os.PathError](err); ok {
		err = failure.Err
	}
	return fmt.Sprint(err)
}
