package firmware

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"deckd/actors/deck"
)

const image = "0123456789"

func described() deck.Firmware {
	return deck.Firmware{Version: "2.0", Board: "tile", Size: int64(len(image)), SHA256: fmt.Sprintf("%X", sha256.Sum256([]byte(image)))}
}

func started(t *testing.T) (*Updater, string) {
	u := &Updater{Changed: func(deck.BoardUpdate) {}}
	update, err := u.Start(described(), "1.0")
	if err != nil {
		t.Fatal(err)
	}
	return u, update.ID
}

func codeOf(err error) deck.Code {
	if refusal, is := errors.AsType[*deck.Error](err); is {
		return refusal.Code
	}
	return ""
}

func TestABadAnnouncementIsRefused(t *testing.T) {
	for name, spoil := range map[string]func(*deck.Firmware){
		"empty":          func(f *deck.Firmware) { f.Size = 0 },
		"too large":      func(f *deck.Firmware) { f.Size = deck.MaxFirmwareBytes + 1 },
		"a short digest": func(f *deck.Firmware) { f.SHA256 = "abcd" },
		"a path":         func(f *deck.Firmware) { f.Version = "1/2" },
		"dots":           func(f *deck.Firmware) { f.Board = ".." },
		"a new line":     func(f *deck.Firmware) { f.Version = "1\r\nHost" },
	} {
		announced := described()
		spoil(&announced)
		if _, err := new(Updater).Start(announced, ""); codeOf(err) == "" {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAnUploadResumes(t *testing.T) {
	u, id := started(t)
	for _, part := range []struct {
		offset int64
		text   string
		want   deck.Code
	}{{0, "0123", ""}, {0, "01", ""}, {5, "5", deck.Conflict}, {2, "2345", ""}, {6, "6789!", deck.TooLarge}} {
		if _, err := u.Write(id, part.offset, []byte(part.text)); codeOf(err) != part.want {
			t.Fatalf("%+v: %v", part, err)
		}
	}
	if _, err := u.Open(Path(described())); err == nil {
		t.Error("half an image is served")
	}
	again, _ := u.Start(described(), "1.0")
	if _, err := u.Write(id, again.Received, []byte("6789")); err != nil {
		t.Fatal(err)
	}
	served, err := u.Open("/v1/firmware/tile/2.0")
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := io.ReadAll(served); !bytes.Equal(got, []byte(image)) {
		t.Errorf("served %q", got)
	}
	other := described()
	other.Version = "3.0"
	if _, err := u.Start(other, "1.0"); codeOf(err) != deck.Conflict {
		t.Errorf("a second image: %v", err)
	}
}

func TestHowAnUpdateEnds(t *testing.T) {
	restart := func(version string) func(*Updater) {
		return func(u *Updater) { u.Report(deck.UpdateRestarting, 0, ""); u.Greeted(version) }
	}
	for name, c := range map[string]struct {
		upload string
		then   func(*Updater)
		want   deck.UpdateState
	}{
		"the new version":   {image, restart("2.0"), deck.UpdateDone},
		"a lost last word":  {image, func(u *Updater) { u.Greeted("2.0") }, deck.UpdateDone},
		"the old version":   {image, restart("1.0"), deck.UpdateRolledBack},
		"a third version":   {image, restart("2.1"), deck.UpdateFailed},
		"a damaged upload":  {"0123456780", restart("2.0"), deck.UpdateFailed},
		"a refusal":         {image, func(u *Updater) { u.Report(deck.UpdateRefused, 0, "no slot") }, deck.UpdateRefused},
		"a board that left": {image, func(*Updater) { time.Sleep(patience + time.Second) }, deck.UpdateFailed},
		"a dropped link": {image, func(u *Updater) {
			u.Report(deck.UpdateDownloading, 40, "")
			u.Greeted("1.0")
			u.Report(deck.UpdateRefused, 0, "busy")
		}, deck.UpdateDownloading},
	} {
		synctest.Test(t, func(t *testing.T) {
			u, id := started(t)
			_, _ = u.Write(id, 0, []byte(c.upload))
			c.then(u)
			if got, _ := u.Latest(); got.State != c.want || (u.image == nil) != c.want.Final() {
				t.Errorf("%s: %+v, holding %d bytes", name, got, len(u.image))
			}
		})
	}
}
