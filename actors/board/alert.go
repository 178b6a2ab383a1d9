package board

import "deckd/actors/deck"

// Alert returns the message for an alert, which is no patch of the board and so repeats the last seq.
func (f *Follower) Alert(alert deck.Alert) []byte {
	return encode(deck.AlertMessage{Patch: deck.Patch{Seq: f.seq, Type: deck.AlertPatch}, Alert: alert})
}
