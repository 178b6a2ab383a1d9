//go:build !linux && !windows && !(darwin && cgo && bluetooth)

package ble

import (
	"context"

	"deckd/actors/deck"
)

var errAbsent error = deck.Errorf(deck.Conflict, "this deckd was built without Bluetooth; on macOS, build it with `CGO_ENABLED=1 go build -tags bluetooth -o bin/deckd .`")

func listen(context.Context) ([]Advert, error) { return nil, errAbsent }

func dial(context.Context, string, string) (*Conn, error) { return nil, errAbsent }
