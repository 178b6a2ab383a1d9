package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"deckd/actors/deck"
)

func FuzzAReplysHeadEndsWhereItsBodyStarts(f *testing.F) {
	f.Add("Content-Type: application/json", uint16(200), uint16(2))
	f.Add(deck.HoldMillisHeader+": 5", uint16(102), uint16(0))
	f.Fuzz(func(t *testing.T, header string, status, length uint16) {
		reply := bufio.NewReader(strings.NewReader(fmt.Sprintf("HTTP/1.1 %d OK\r\nA%s\r\ncontent-length: %d\r\n\r\nbody", status, strings.ReplaceAll(header, "\n", ""), length)))
		head, err := readHead(reply)
		if body, _ := io.ReadAll(reply); !errors.Is(err, bufio.ErrBufferFull) && (head.status != int(status) || head.length != int(length) || string(body) != "body") {
			t.Errorf("got %+v and %q (%v)", head, body, err)
		}
	})
}
