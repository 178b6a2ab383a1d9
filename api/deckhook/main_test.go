package main

import (
	"bytes"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/spool"
)

func TestMain(m *testing.M) {
	if os.Getenv("DECKHOOK_TEST_PANIC") != "" {
		os.Args = nil // Slicing no arguments panics inside the real main.
		main()
		os.Exit(0)
	}
	m.Run()
}

func TestAPanicExitsZeroInSilence(t *testing.T) {
	command := exec.Command(os.Args[0])
	command.Env = append(os.Environ(), "DECKHOOK_TEST_PANIC=1")
	if out, err := command.CombinedOutput(); err != nil || len(out) > 0 {
		t.Fatalf("got %v and %q", err, out)
	}
}

func TestOnlyAWholeDecisionIsPrintedAndOnlyAnUnacknowledgedPayloadIsSpooled(t *testing.T) {
	const held = "HTTP/1.1 102 Processing\r\n" + deck.HoldMillisHeader + ": 60000\r\n\r\n"
	const decided = "HTTP/1.1 200 OK\r\nContent-Length: 7\r\n\r\n{\"a\":1}"
	const late = "after the hook's usual patience: "
	for name, c := range map[string]struct {
		replies []string // one for each connection
		printed string
		spooled bool
	}{
		"no decision":             {[]string{"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}"}, "", false},
		"a decision":              {[]string{decided}, `{"a":1}`, false},
		"decided, not committed":  {[]string{strings.Replace(decided, "200 OK", "202 Accepted", 1)}, `{"a":1}`, true},
		"half a decision":         {[]string{decided[:len(decided)-2]}, "", true},
		"refused":                 {[]string{"HTTP/1.1 400 Bad Request\r\nContent-Length: 7\r\n\r\n{\"e\":1}"}, "", false},
		"overloaded":              {[]string{"HTTP/1.1 503 Service Unavailable\r\nContent-Length: 0\r\n\r\n"}, "", true},
		"not HTTP":                {[]string{"\x00\x01\n\n"}, "", true},
		"a crash before the hold": {[]string{"", held + decided}, `{"a":1}`, false},
		"held over a crash":       {[]string{held, "", held + decided}, `{"a":1}`, false},
		"held over a slow start":  {[]string{held, late + held + decided}, `{"a":1}`, false},
	} {
		t.Run(name, func(t *testing.T) {
			state, err := os.MkdirTemp("", "hook")
			if err != nil {
				t.Fatal(err)
			}
			defer os.RemoveAll(state)
			listener, err := net.Listen("unix", filepath.Join(state, "deckd.sock"))
			if err != nil {
				t.Fatal(err)
			}
			ids := map[string]bool{}
			var mu sync.Mutex
			go func() {
				_ = http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					_, _ = io.Copy(io.Discard, r.Body)
					mu.Lock()
					defer mu.Unlock()
					ids[r.Header.Get(deck.EventIDHeader)] = true
					conn, _, _ := w.(http.Hijacker).Hijack()
					reply, waits := strings.CutPrefix(c.replies[0], late)
					if waits {
						time.Sleep(ackTimeout + reconnectEvery)
					}
					_, _ = conn.Write([]byte(reply))
					c.replies = append(c.replies[1:], "HTTP/1.1 409 Conflict\r\nContent-Length: 0\r\n\r\n")
					conn.Close()
				}))
			}()
			var out bytes.Buffer
			run([]string{"claude", "--state", state}, strings.NewReader(`{"hook_event_name":"PermissionRequest"}`), &out)
			listener.Close()
			mu.Lock()
			defer mu.Unlock()
			_, err = os.Stat(filepath.Join(state, "spool", spool.EventsFile))
			if out.String() != c.printed || (err == nil) != c.spooled || len(ids) != 1 {
				t.Fatalf("printed %q, spooled %v, under %d ids", &out, err == nil, len(ids))
			}
		})
	}
}
