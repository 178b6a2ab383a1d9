package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"deckd/actors/deck"
	"deckd/actors/device/keys"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/config/build"
	"deckd/config/paths"
)

const (
	patience              = 10 * time.Second
	firstPause, lastPause = 100 * time.Millisecond, 2 * time.Second
	maxMessage            = 1 << 20
	off                   = "deckd is off"
)

// dialect is a vendor's protocol.
type dialect interface {
	Greeting() any
	// Hear returns what deckd must learn, and what the app must be told, if anything.
	Hear(message []byte) (events []deck.KeyEvent, reply any)
	Picture(key deck.PlacedKey, url string) any
	Alert(key deck.PlacedKey) any
}

// plugin stands between the app and deckd.
type plugin struct {
	dialect
	app *websocket.Conn

	mu     sync.Mutex // covers the dialect too, and keeps the order of what deckd is told
	placed []deck.PlacedKey
	deckd  *client.Keys // nil while there is no link. A press is dropped then, never kept for later.
	notice string       // on every key, until deckd draws them
}

// relay runs until the app closes the connection.
func relay(ctx context.Context, kind deck.DeviceKind, address string, d dialect) error {
	home, err := paths.Find()
	if err != nil {
		return err
	}
	dialling, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	direct := &http.Client{Transport: &http.Transport{}}                                                 // No proxy.
	app, _, err := websocket.Dial(dialling, "ws://"+address, &websocket.DialOptions{HTTPClient: direct}) //nolint:bodyclose // The library owns the body.
	if err != nil {
		return fmt.Errorf("reach the app: %w", err)
	}
	defer app.CloseNow() //nolint:errcheck // The program ends.
	app.SetReadLimit(maxMessage)
	p := &plugin{dialect: d, app: app}
	p.toApp(ctx, d.Greeting())
	go p.keepLink(ctx, client.Local(home.Socket()), kind)
	for {
		_, message, err := app.Read(ctx)
		if err != nil {
			return nil // This is how an app ends its plugins.
		}
		p.fromApp(ctx, message)
	}
}

// toApp and toDeckd report no failure: one closes the connection, which its reader finds.
func (p *plugin) toApp(ctx context.Context, message any) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_ = wsjson.Write(ctx, p.app, message)
}

func (p *plugin) toDeckd(ctx context.Context, event deck.KeyEvent) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_ = p.deckd.Tell(ctx, event)
}

func (p *plugin) fromApp(ctx context.Context, message []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	events, reply := p.Hear(message)
	if reply != nil {
		p.toApp(ctx, reply)
	}
	for _, event := range events {
		if event.Change == deck.KeysPlaced {
			p.placed = event.Keys
		}
		switch {
		case p.deckd != nil:
			p.toDeckd(ctx, event)
		case event.Change == deck.KeysPlaced && p.notice != "":
			p.drawNotice(ctx)
		}
	}
}

func (p *plugin) keepLink(ctx context.Context, deckd *client.Client, kind deck.DeviceKind) {
	for pause := firstPause; ctx.Err() == nil; pause = min(2*pause, lastPause) {
		dialling, cancel := context.WithTimeout(ctx, patience)
		link, err := deckd.PlugKeys(dialling, ops.KeyPlugin{Kind: kind, Version: build.Version})
		cancel()
		notice := off
		if refusal, refused := errors.AsType[*deck.Error](err); refused {
			notice = refusal.Message
		} else if err == nil {
			p.follow(ctx, link)
			pause = firstPause
		}
		p.unlink(ctx, notice)
		time.Sleep(pause)
	}
}

func (p *plugin) follow(ctx context.Context, link *client.Keys) {
	defer link.Close()
	p.mu.Lock()
	p.deckd, p.notice = link, ""
	p.toDeckd(ctx, deck.KeyEvent{Change: deck.KeysPlaced, Keys: p.placed})
	p.mu.Unlock()
	for {
		frame, err := link.Next(ctx)
		if err != nil {
			return
		}
		p.draw(ctx, frame)
	}
}

func (p *plugin) draw(ctx context.Context, frame deck.KeyFrame) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, key := range p.placed {
		if url, changed := frame.Pictures[key.ID]; changed {
			p.toApp(ctx, p.Picture(key, url))
		}
		if key.ID == frame.Refused {
			p.toApp(ctx, p.Alert(key))
		}
	}
	if len(frame.Pictures) > 0 {
		p.toDeckd(ctx, deck.KeyEvent{Change: deck.KeysDrawn})
	}
}

func (p *plugin) unlink(ctx context.Context, notice string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.deckd = nil; p.notice != notice {
		p.notice = notice
		p.drawNotice(ctx)
	}
}

func (p *plugin) drawNotice(ctx context.Context) {
	urls := map[bool]string{}
	for _, key := range p.placed {
		if urls[key.Dial] == "" {
			urls[key.Dial] = keys.Notice(p.notice, key.Dial).URL()
		}
		p.toApp(ctx, p.Picture(key, urls[key.Dial]))
	}
}
