package decklink

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"strings"

	"deckd/actors/deck"
	"deckd/actors/device/firmware"
	"deckd/drivers/device/decklink/wire"
)

func (w *wifi) Updater() *firmware.Updater { return &w.updater }

func (w *wifi) StartUpdate(image deck.Firmware) (deck.BoardUpdate, error) {
	if serial, _ := w.certificate(); serial == "" {
		return deck.BoardUpdate{}, deck.Errorf(deck.Conflict, "an update goes over Wi-Fi, for which this board has no certificate; on USB, release its port and flash it")
	}
	peer := w.port.Link.Health().Peer
	image.Board = cmp.Or(image.Board, peer.Model)
	return w.updater.Start(image, peer.Firmware)
}

func (w *wifi) updateChanged(update deck.BoardUpdate) {
	note := fmt.Sprintf("update to %s: %s", update.Version, strings.ReplaceAll(string(update.State), "_", " "))
	switch t := w.port.Talk(); {
	case update.State == deck.UpdateOffered && t != nil:
		offer(t, update.Firmware)
	case update.State == deck.UpdateDownloading:
		note += fmt.Sprintf(", %d%%", update.Percent)
	case update.Error != "":
		note += ": " + update.Error
	}
	w.port.Link.Say(note)
}

// offer says nothing on the cable. One that is lost is made again at the next greeting.
func offer(t *Talk, image deck.Firmware) {
	if digest, _ := hex.DecodeString(image.SHA256); t.Arrival() != nil {
		_ = t.Send(&wire.Frame{FirmwareOffer: &wire.FirmwareOffer{
			Board: image.Board, Version: image.Version, Size: uint64(image.Size), SHA256: digest, Path: firmware.Path(image), //nolint:gosec // Start has checked the size.
		}})
	}
}

func (w *wifi) report(t *Talk, status *wire.FirmwareStatus) {
	state := map[wire.FirmwareState]deck.UpdateState{
		wire.FirmwareDownloading: deck.UpdateDownloading, wire.FirmwareVerifying: deck.UpdateVerifying, wire.FirmwareRestarting: deck.UpdateRestarting,
		wire.FirmwareFailed: deck.UpdateFailed, wire.FirmwareRefused: deck.UpdateRefused,
	}[status.State]
	if state != "" && w.certifies(t) {
		w.updater.Report(state, int(status.Percent), status.Error)
	}
}
