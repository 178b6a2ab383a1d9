//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"net"
	"time"

	"deckd/bench/lab"
)

func (r *rig) hangJudge(*rand.Rand) error {
	return r.linger("endpoint", func() error {
		r.judge.hang.Store(true)
		return r.await(func() error { return lab.Unless(!r.judge.hang.Load(), "the judge is not asked") })
	})
}

func (r *rig) hangBoard(dice *rand.Rand) error {
	lasts := upTo(dice, 2*time.Second)
	return r.linger("cable", func() error {
		defer r.board.Stall()()
		sleep(r.ctx, lasts)
		return nil
	})
}

func (r *rig) unplugBoard(dice *rand.Rand) error {
	lasts := upTo(dice, 300*time.Millisecond)
	return r.linger("cable", func() error {
		r.board.Unplug()
		sleep(r.ctx, lasts)
		return r.board.Plug(r.boardPort())
	})
}

// hangRelay holds the link's bytes up, or one time in eight loses them for good, so that both ends must give it up by themselves.
func (r *rig) hangRelay(dice *rand.Rand) error {
	if dice.IntN(8) == 0 && !r.brief {
		r.link.era.Add(1)
		return nil
	}
	lasts := upTo(dice, time.Second)
	return r.linger("relay", func() error {
		r.link.flow.Lock()
		defer r.link.flow.Unlock()
		sleep(r.ctx, lasts)
		return nil
	})
}

// slowClients opens streams that are never read, and requests that are never finished or whose replies are never read.
func (r *rig) slowClients(dice *rand.Rand) error {
	openings := []string{
		"GET /v1/stream?passive=true HTTP/1.1\r\nHost: deckd\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" +
			"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n",
		"GET /v1/sessions HTTP/1.1\r\nHost: de",
		"POST /v1/hooks/generic HTTP/1.1\r\nHost: deckd\r\nContent-Length: 100\r\n\r\n{",
		"GET /v1/openapi.json HTTP/1.1\r\nHost: deckd\r\n\r\nGET /v1/openapi.json HTTP/1.1\r\nHost: deckd\r\n\r\n",
	}
	var conns []net.Conn
	var err error
	for i := 0; err == nil && i < 2*len(openings); i++ {
		var conn net.Conn
		if conn, err = r.dial(r.ctx, "", ""); err == nil {
			conns = append(conns, conn)
			_, err = fmt.Fprint(conn, openings[i%len(openings)])
		}
	}
	lasts := upTo(dice, 15*time.Second)
	go func() { // Nothing waits for them, since deckd must work meanwhile.
		sleep(r.ctx, lasts)
		for _, conn := range conns {
			_ = conn.Close()
		}
	}()
	return err
}
