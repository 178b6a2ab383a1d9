package wire

import (
	"bytes"
	"encoding/json"
	"net"
	"strings"
	"testing"
	"time"
)

// recording is a stream that gives what was written to it.
type recording struct {
	net.Conn
	text bytes.Buffer
}

func (r *recording) Read(into []byte) (int, error)  { return r.text.Read(into) }
func (r *recording) Write(data []byte) (int, error) { return r.text.Write(data) }
func (*recording) SetReadDeadline(time.Time) error  { return nil }

func FuzzABatchReadsBack(f *testing.F) {
	f.Add(`{"sessions":[{"id":"a","title":"{\"\\","can":["send"],"open":[{"id":"r"}]}],"live":[],"events":[{"n":1,"data":{"a":[{}]}}],"through":{"n":1}}`)
	f.Add(`{"clock":"2027-01-04T12:00:00Z","tasks":{},"alerts":[{}]}`)
	f.Fuzz(func(t *testing.T, line string) {
		line = strings.ReplaceAll(line, "\n", " ")
		link := new(recording)
		link.text.WriteString(line + "\n")
		feed := NewFeed(link)
		var first, second Batch
		if _, err := feed.Read(&first); err != nil || feed.Write(first) != nil {
			return
		}
		sent := link.text.String()
		if _, err := feed.Read(&second); err != nil || feed.Write(second) != nil || link.text.String() != sent {
			t.Errorf("%s came back as %s (%v)", sent, link.text.String(), err)
		}
		objects, tokens := 0, json.NewDecoder(strings.NewReader(line))
		tokens.UseNumber()
		for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
			if token == json.Delim('{') {
				objects++
			}
		}
		if got := countObjects([]byte(line)); got != objects {
			t.Errorf("it has %d objects, not %d", objects, got)
		}
	})
}
