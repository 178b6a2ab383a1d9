package server

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"testing"

	"github.com/gofiber/fiber/v2"

	"deckd/actors/access"
	"deckd/actors/upkeep"
)

// gigabyte is more than any socket's buffers hold.
type gigabyte struct{ sent int }

func (g *gigabyte) Read(data []byte) (int, error) {
	if g.sent += len(data); g.sent > 1<<30 {
		return 0, io.EOF
	}
	return len(data), nil
}

func TestABackupBreaksOffWhenItsReaderIsRevoked(t *testing.T) {
	snapshot := func(context.Context) (io.ReadCloser, error) { return io.NopCloser(&gigabyte{}), nil }
	r, revoked := &run{Server: &Server{Upkeep: upkeep.New(upkeep.Options{Snapshot: snapshot})}}, make(chan struct{})
	app := fiber.New(fiber.Config{DisableStartupMessage: true})
	app.Get("/", func(c *fiber.Ctx) error { return r.backup(c, access.Grant{Revoked: revoked}) })
	tcp, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer tcp.Close()
	go func() { _ = app.Listener(listener{tcp}) }()

	response, err := http.Get("http://" + tcp.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	close(revoked)
	if size, err := io.Copy(io.Discard, response.Body); !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %d bytes and %v", size, err)
	}
}
