// Package wire is what a worker and its hub say to each other.
//
// A link is one WebSocket that the worker opens, split into streams. On the first, the feed, each side writes lines of JSON:
// the worker a Hello and then Batches, the hub a Welcome and then Receipts. Each stream that the hub opens is one HTTP call to the worker's API,
// and each other that the worker opens carries Figures.
// A field may be added at any time, since both sides pass over those that they do not know. Any other change needs a new Protocol.
package wire

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/yamux"

	"deckd/actors/deck"
)

// The versions that this deckd speaks.
const (
	Protocol       = 1
	OldestProtocol = 1
)

const (
	// Heartbeat is how often each side writes at least.
	Heartbeat = 5 * time.Second
	// Patience is how long each waits for a line before it gives the link up.
	Patience = 15 * time.Second
	// MaxLine bounds a message. A worker cuts its batches well below it.
	MaxLine = 32 << 20
	// maxObjects bounds the objects in one, since each {} can take a kilobyte once it is decoded.
	maxObjects = 200_000
)

// The headers of a call from a hub.
const (
	CallerHeader = "Deckd-Caller"
	ScopeHeader  = "Deckd-Scope"
	// DeadlineHeader is in Unix milliseconds by the worker's clock. A call that comes later is refused, since its caller has been told that it failed.
	DeadlineHeader = "Deckd-Deadline"
)

// Hello opens a feed.
type Hello struct {
	Protocol int        `json:"protocol"`
	Oldest   int        `json:"oldest"`
	Machine  string     `json:"machine"`
	Version  string     `json:"version"`
	Allow    deck.Scope `json:"allow"`
	Clock    time.Time  `json:"clock"`
}

// Cursor names the last event that a hub need not be sent again.
type Cursor struct {
	N  int64  `json:"n"`
	ID string `json:"id"`
}

// Welcome answers a Hello.
type Welcome struct {
	Refusal string `json:"refusal,omitempty"`
	Name    string `json:"name"` // the worker's
	Hub     string `json:"hub"`
	// Chain is the hub's machine id, followed by those of the hubs above it.
	Chain  []string `json:"chain"`
	Cursor Cursor   `json:"cursor"`
}

// Batch is what has changed on a worker. An empty one is its heartbeat.
type Batch struct {
	Clock    time.Time `json:"clock"`
	Sessions []View    `json:"sessions,omitempty"`
	// Live, unless nil, lists all its live sessions: any other has ended, or is no longer shared.
	Live   *[]string `json:"live,omitempty"`
	Events []Event   `json:"events,omitempty"`
	Tasks  *Tasks    `json:"tasks,omitempty"`
	// Through also passes the events that are not shared.
	Through Cursor `json:"through,omitzero"`
	// Alerts are the hub's to tell once it has stored them. After AlertsUntil, by its own clock, the worker may have given it up.
	Alerts      []deck.HandedAlert `json:"alerts,omitempty"`
	AlertsUntil time.Time          `json:"alerts_until,omitzero"`
}

// View is a session as it is now.
type View struct {
	deck.Session
	Open []deck.Request `json:"open,omitempty"`
	// Closed are its requests that were open in the last View.
	Closed []deck.Request `json:"closed,omitempty"`
	// Gone means that it was removed, or is no longer shared. Only its id is set.
	Gone bool `json:"gone,omitempty"`
}

// Event is one that a hub stores without reading it.
type Event struct {
	Epoch   int64           `json:"epoch"`
	N       int64           `json:"n"`
	ID      string          `json:"id"`
	Session string          `json:"session"`
	Data    json.RawMessage `json:"data"`
}

// Receipt is how things stand on the hub, and its heartbeat.
type Receipt struct {
	Stored int64    `json:"stored"`
	Chain  []string `json:"chain"`
	// Watched means that a person who can answer is looking at the hub.
	Watched bool `json:"watched,omitempty"`
	// Alerts counts those of this link that are stored, and AlertKinds are those for which the hub has a channel.
	Alerts     int              `json:"alerts,omitempty"`
	AlertKinds []deck.AlertKind `json:"alert_kinds,omitempty"`
	Clock      time.Time        `json:"clock,omitzero"`
}

// Split makes streams of a link.
func Split(link io.ReadWriteCloser, worker bool) (*yamux.Session, error) {
	link = &wholeFrames{ReadWriteCloser: link}
	config := yamux.DefaultConfig()
	config.EnableKeepAlive, config.LogOutput, config.ConnectionWriteTimeout = false, io.Discard, Patience
	config.StreamOpenTimeout, config.StreamCloseTimeout = Patience, Patience
	if worker {
		config.AcceptBacklog = 64
		return yamux.Client(link, config)
	}
	config.AcceptBacklog = 16 // It also bounds the calls that are on their way. A worker opens only its feed.
	return yamux.Server(link, config)
}

// Feed is the first stream. One goroutine reads it.
type Feed struct {
	conn    net.Conn
	reader  *bufio.Reader
	writing sync.Mutex
}

// NewFeed takes a stream.
func NewFeed(conn net.Conn) *Feed { return &Feed{conn: conn, reader: bufio.NewReader(conn)} }

// Write sends a message.
func (f *Feed) Write(message any) error {
	line, err := json.Marshal(message)
	if err != nil {
		return err
	}
	f.writing.Lock()
	defer f.writing.Unlock()
	_, err = f.conn.Write(append(line, '\n'))
	return err
}

// Read takes the next message, and returns its size. It is patient for as long as bytes come.
func (f *Feed) Read(message any) (int, error) {
	var line []byte
	for {
		if err := f.conn.SetReadDeadline(time.Now().Add(Patience)); err != nil {
			return 0, err
		}
		part, err := f.reader.ReadSlice('\n')
		if line = append(line, part...); len(line) > MaxLine {
			return 0, fmt.Errorf("a message is over %d MiB", MaxLine>>20)
		}
		switch {
		case errors.Is(err, bufio.ErrBufferFull):
		case errors.Is(err, yamux.ErrTimeout):
			return 0, fmt.Errorf("nothing was heard for %s", Patience)
		case errors.Is(err, io.EOF):
			return 0, errors.New("the link was closed")
		default:
			if stream, ok := f.conn.(*yamux.Stream); ok && len(line) > f.reader.Size() {
				stream.Shrink() // Or each link would keep a buffer of its largest batch.
			}
			if len(line) > 2*maxObjects && countObjects(line) > maxObjects {
				return 0, fmt.Errorf("a message has over %d objects", maxObjects)
			}
			return len(line), cmp.Or(err, json.Unmarshal(line, message))
		}
	}
}

func countObjects(line []byte) (objects int) {
	inString := false
	for i := 0; i < len(line); i++ {
		switch {
		case line[i] == '"':
			inString = !inString
		case line[i] == '\\':
			i++
		case line[i] == '{' && !inString:
			objects++
		}
	}
	return objects
}
