package main

import (
	"fmt"
	"net"
	"sync"
	"time"

	json "github.com/goccy/go-json"
	"github.com/gofiber/contrib/websocket"
	"github.com/gofiber/fiber/v2"

	"deckd/actors/deck"
)

// relay is the baseline: deckd's web stack and JSON decoder, with no state, store or checks.
// It turns each payload into a small patch for every stream client.
type relay struct {
	mu      sync.Mutex
	seq     int64
	clients map[chan []byte]struct{}
}

// relayBacklog is how far a client may fall behind before it misses patches.
const relayBacklog = 1 << 16

func serveRelay(socket string) error {
	listener, err := net.Listen("unix", socket)
	if err != nil {
		return err
	}
	r := &relay{clients: map[chan []byte]struct{}{}}
	app := fiber.New(fiber.Config{DisableStartupMessage: true})
	app.Get("/v1/health", func(c *fiber.Ctx) error { return c.JSON(deck.Health{Status: "ok"}) })
	app.Post("/v1/hooks/claude", r.hook)
	app.Get("/v1/stream", websocket.New(r.stream))
	return app.Listener(batchingListener{listener})
}

func (r *relay) hook(c *fiber.Ctx) error {
	var event struct {
		Session string `json:"session_id"`
		Name    string `json:"hook_event_name"`
	}
	if err := json.Unmarshal(c.Body(), &event); err != nil {
		return err
	}
	r.mu.Lock()
	r.seq++
	patch := fmt.Appendf(nil, `{"seq":%d,"type":"session","id":%q,"reason":%q}`, r.seq, event.Session, event.Name)
	for client := range r.clients {
		select {
		case client <- patch:
		default:
		}
	}
	r.mu.Unlock()
	return c.SendString("{}")
}

func (r *relay) stream(socket *websocket.Conn) {
	patches := make(chan []byte, relayBacklog)
	r.mu.Lock()
	patches <- fmt.Appendf(nil, `{"seq":%d,"type":"snapshot"}`, r.seq)
	r.clients[patches] = struct{}{}
	r.mu.Unlock()
	defer func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.clients, patches)
	}()
	conn := socket.NetConn().(interface{ UnsafeConn() net.Conn }).UnsafeConn().(*batchingConn)
	for patch := range patches {
		// Like deckd, it writes what is pending together and pauses in a burst.
		conn.batching = true
		pending := len(patches)
		err := socket.WriteMessage(websocket.TextMessage, patch)
		for i := 0; i < pending && err == nil; i++ {
			err = socket.WriteMessage(websocket.TextMessage, <-patches)
		}
		if err != nil || conn.flush() != nil {
			return
		}
		if pending > 0 {
			time.Sleep(5 * time.Millisecond)
		}
	}
}

type batchingListener struct{ net.Listener }

func (l batchingListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return &batchingConn{Conn: conn}, err
}

type batchingConn struct {
	net.Conn
	batching bool
	batch    []byte
}

func (c *batchingConn) Write(data []byte) (int, error) {
	if !c.batching {
		return c.Conn.Write(data)
	}
	c.batch = append(c.batch, data...)
	return len(data), nil
}

func (c *batchingConn) flush() error {
	_, err := c.Conn.Write(c.batch)
	c.batch = c.batch[:0]
	return err
}
