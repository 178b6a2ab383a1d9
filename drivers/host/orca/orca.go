// Package orca calls the Orca app on the socket that its own command line uses. It runs no program:
// that command line starts Electron, and on Linux the name orca is a screen reader's.
package orca

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/watch"
)

const (
	// PaneVariable names the pane in which a process began, as TAB:LEAF.
	PaneVariable = "ORCA_PANE_KEY"
	// RuntimeFile says where Orca listens. It may outlive Orca.
	RuntimeFile = "orca-runtime.json"

	maxRuntimeBytes, maxReplyBytes = 64 << 10, 16 << 20
	patience                       = 10 * time.Second
)

// ErrNotRunning means that nothing listens where Orca said it would.
var ErrNotRunning = errors.New("it is not running")

// App is the folder of Orca's data.
type App string

// Find returns the Orca that an environment means, whether or not it is installed.
func Find(env []string) App {
	config, _ := os.UserConfigDir() // Without one, Orca is just not found.
	return App(cmp.Or(watch.LocalPath(deck.Getenv(env, "ORCA_USER_DATA_PATH")), filepath.Join(config, "orca")))
}

// dial reads the file each time, since each run of Orca has its own socket and token.
func (a App) dial(ctx context.Context) (conn net.Conn, token string, err error) {
	var runtime struct {
		AuthToken  string
		Transports []struct{ Kind, Endpoint string }
	}
	text, err := watch.ReadFile(filepath.Join(string(a), RuntimeFile), maxRuntimeBytes)
	if err != nil || json.Unmarshal(text, &runtime) != nil {
		return nil, "", ErrNotRunning
	}
	for _, transport := range runtime.Transports {
		if transport.Kind == "unix" {
			if conn, err := new(net.Dialer).DialContext(ctx, "unix", transport.Endpoint); err == nil {
				return conn, runtime.AuthToken, nil
			}
		}
	}
	return nil, "", ErrNotRunning
}

// Refusal is Orca's own no to a call.
type Refusal struct{ Code, Message string }

func (r *Refusal) Error() string { return deck.Line(cmp.Or(r.Message, r.Code), deck.SummaryLimit) }

type params = map[string]any

func call[Result any](ctx context.Context, app App, method string, with params) (result Result, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	conn, token, err := app.dial(ctx)
	if err != nil {
		return result, err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := json.NewEncoder(conn).Encode(params{"id": deck.NewID(time.Now()), "authToken": token, "method": method, "params": with}); err != nil {
		return result, fmt.Errorf("%s: %w", method, err)
	}
	for replies := json.NewDecoder(io.LimitReader(conn, maxReplyBytes)); ; {
		var reply struct {
			Keepalive bool `json:"_keepalive"`
			OK        bool
			Result    Result
			Error     Refusal
		}
		switch err := replies.Decode(&reply); {
		case err != nil:
			return result, fmt.Errorf("%s: %w", method, cmp.Or(ctx.Err(), err))
		case reply.OK:
			return reply.Result, nil
		case !reply.Keepalive:
			return result, fmt.Errorf("%s: %w", method, &reply.Error)
		}
	}
}
