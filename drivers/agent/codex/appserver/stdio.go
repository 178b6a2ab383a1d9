package appserver

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"sync"
	"time"
)

// exitPatience is how long a private server gets to exit by itself.
const exitPatience = 2 * time.Second

// Start runs a private server that speaks on its standard streams. It ends with the connection.
func Start(ctx context.Context, command *exec.Cmd) (*Conn, error) {
	in, err := command.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, err
	}
	return Over(ctx, out, in, nil, func() {
		_ = in.Close() // This tells it to exit.
		defer time.AfterFunc(exitPatience, func() { _ = command.Process.Kill() }).Stop()
		_ = command.Wait() // Its replies have said all that matters.
	})
}

// Over joins a server that speaks in JSON lines. hangUp must end both streams.
// A tap sees each message as it is read, ahead of the inbox, so that a token never waits behind a call.
func Over(ctx context.Context, from io.Reader, to io.Writer, tap func(Message), hangUp func()) (*Conn, error) {
	message := &io.LimitedReader{R: from}
	lines := json.NewDecoder(message)
	return open(ctx, 0, wire{
		read: func(context.Context) ([]byte, error) {
			var text json.RawMessage
			message.N = maxMessageBytes
			err := lines.Decode(&text)
			if err != nil && message.N == 0 {
				err = fmt.Errorf("a message is over %d MiB", maxMessageBytes>>20)
			}
			return text, err
		},
		write: func(_ context.Context, text []byte) error {
			_, err := to.Write(append(text, '\n'))
			return err
		},
		close: sync.OnceFunc(hangUp),
		tap:   tap,
	})
}
