// Package firmware holds an image while a board fetches it, and follows the update.
package firmware

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
)

const (
	maxVersion, maxBoard = 23, 31
	// patience is three times what a board allows new firmware to reach deckd.
	patience = 15 * time.Minute
)

// Updater has one board's latest update. It is safe for concurrent use.
type Updater struct {
	// Changed is called under a lock, so it must not call back.
	Changed func(deck.BoardUpdate)

	mu     sync.Mutex
	update deck.BoardUpdate
	image  []byte // only grows, so that a download needs no copy
	before string // the version that the board ran
	expiry *time.Timer
}

// fitsPath reports whether a name can stand in the path of a download as it is.
func fitsPath(name string, limit int) bool {
	return strings.Trim(name, ".") != "" && len(name) <= limit &&
		strings.Trim(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._+-") == ""
}

func check(image deck.Firmware) error {
	switch digest, err := hex.DecodeString(image.SHA256); {
	case image.Size > deck.MaxFirmwareBytes:
		return deck.Errorf(deck.TooLarge, "an image has at most %d MiB; send the app alone, and not the whole flash", deck.MaxFirmwareBytes>>20)
	case image.Size < 1:
		return deck.Errorf(deck.Invalid, "the image is empty")
	case err != nil || len(digest) != sha256.Size:
		return deck.Errorf(deck.Invalid, "sha256 must be 64 hex digits")
	case !fitsPath(image.Version, maxVersion):
		return deck.Errorf(deck.Invalid, "a version is 1 to %d letters, digits and . _ + -", maxVersion)
	case !fitsPath(image.Board, maxBoard):
		return deck.Errorf(deck.Invalid, "name the board that the image is for, in 1 to %d letters, digits and . _ + -", maxBoard)
	}
	return nil
}

// Start announces an image for a board that runs a version. The image that is already under way goes on where it is.
func (u *Updater) Start(image deck.Firmware, running string) (deck.BoardUpdate, error) {
	if err := check(image); err != nil {
		return deck.BoardUpdate{}, err
	}
	image.SHA256 = strings.ToLower(image.SHA256)
	u.mu.Lock()
	defer u.mu.Unlock()
	switch {
	case u.open() && u.update.Firmware == image:
	case u.offered():
		return deck.BoardUpdate{}, deck.Errorf(deck.Conflict, "the update to %s is under way; cancel it first", u.update.Version)
	default:
		u.update, u.image, u.before = deck.BoardUpdate{ID: deck.NewID(time.Now()), Firmware: image}, nil, running
		u.enter(deck.UpdateUploading, "")
	}
	return u.update, nil
}

// Write takes a part of the image, which may repeat an earlier one. After the last, the image is checked and offered.
func (u *Updater) Write(id string, offset int64, part []byte) (deck.BoardUpdate, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	end := offset + int64(len(part))
	switch {
	case !u.open() || u.update.ID != id:
		return deck.BoardUpdate{}, deck.Errorf(deck.NotFound, "that update has ended or was replaced")
	case offset > u.update.Received:
		return deck.BoardUpdate{}, deck.Errorf(deck.Conflict, "deckd has %d bytes, so the next part starts there", u.update.Received)
	case end > u.update.Size:
		return deck.BoardUpdate{}, deck.Errorf(deck.TooLarge, "the image was announced with %d bytes", u.update.Size)
	case end <= u.update.Received:
		return u.update, nil
	}
	u.image, u.update.Received = append(u.image, part[u.update.Received-offset:]...), end
	switch {
	case end < u.update.Size:
		u.enter(deck.UpdateUploading, "")
	case hex.EncodeToString(new(sha256.Sum256(u.image))[:]) == u.update.SHA256:
		u.enter(deck.UpdateOffered, "")
	default:
		u.enter(deck.UpdateFailed, "the upload does not have the SHA-256 that was announced")
	}
	return u.update, nil
}

// Latest returns the update that runs, or the last one.
func (u *Updater) Latest() (deck.BoardUpdate, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.update.ID == "" {
		return u.update, deck.Errorf(deck.NotFound, "this board has had no update since deckd started")
	}
	return u.update, nil
}

// Cancel drops the image. A board that has all of it may still start it.
func (u *Updater) Cancel() (deck.BoardUpdate, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if !u.open() {
		return deck.BoardUpdate{}, deck.Errorf(deck.Conflict, "no update is under way")
	}
	u.enter(deck.UpdateFailed, "it was cancelled")
	return u.update, nil
}

// Path is where a board fetches an image.
func Path(image deck.Firmware) string { return "/v1/firmware/" + image.Board + "/" + image.Version }

// Offer returns the update that the board should be told of, if there is one.
func (u *Updater) Offer() (deck.BoardUpdate, bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.update, u.offered() && u.update.State != deck.UpdateRestarting
}

// Open returns the image that is offered at a path.
func (u *Updater) Open(path string) (*bytes.Reader, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if !u.offered() || path != Path(u.update.Firmware) {
		return nil, deck.Errorf(deck.NotFound, "this board is offered no such image")
	}
	return bytes.NewReader(u.image), nil
}

// Report takes the board's word on how far it is.
func (u *Updater) Report(state deck.UpdateState, percent int, reason string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	// A board that knows nothing of repeated offers refuses one as "busy", and goes on downloading.
	if !u.offered() || state == deck.UpdateRefused && u.update.State != deck.UpdateOffered {
		return
	}
	switch {
	case state == deck.UpdateDownloading:
		u.update.Percent = min(max(percent, 0), 100)
	case !state.Final():
		u.update.Percent = 100
	}
	u.enter(state, deck.Line(reason, deck.SummaryLimit))
}

// Greeted takes the version in a board's greeting, which alone says how an update has ended.
func (u *Updater) Greeted(version string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	switch restarted := u.update.State == deck.UpdateRestarting; {
	case !u.offered():
	case version == u.update.Version && (restarted || version != u.before):
		u.update.Percent = 100
		u.enter(deck.UpdateDone, "")
	case restarted && version == u.before:
		u.enter(deck.UpdateRolledBack, "the board came back with "+deck.Line(version, maxVersion))
	case restarted:
		u.enter(deck.UpdateFailed, "the board runs new firmware, but that reports version "+deck.Line(version, maxVersion))
	}
}

func (u *Updater) open() bool    { return u.update.ID != "" && !u.update.State.Final() }
func (u *Updater) offered() bool { return u.open() && u.update.State != deck.UpdateUploading }

func (u *Updater) enter(state deck.UpdateState, reason string) {
	u.update.State, u.update.Error = state, reason
	if u.expiry != nil {
		u.expiry.Stop()
	}
	if last := u.update; state.Final() {
		u.image = nil
	} else {
		u.expiry = time.AfterFunc(patience, func() {
			u.mu.Lock()
			defer u.mu.Unlock()
			if u.update == last {
				u.enter(deck.UpdateFailed, "it got no further for 15 minutes")
			}
		})
	}
	u.Changed(u.update)
}
