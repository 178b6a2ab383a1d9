package root

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
	"deckd/config/paths"
)

// A real scan cannot be held halfway, so this server ends its own once it has been asked about it three times.
func TestAReportWaitsForAStartingDeckdAndItsScan(t *testing.T) {
	home := emptyHome(t)
	lock := flock.New(home.Lock())
	if err := lock.Lock(); err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	var polls atomic.Int64
	scanned := make(chan struct{})
	routes := http.NewServeMux()
	routes.HandleFunc("/v1/index", func(w http.ResponseWriter, _ *http.Request) {
		if polls.Add(1) == 3 {
			close(scanned)
		}
		fmt.Fprint(w, `{"usage":{"running":true,"done":250000000,"total":500000000}}`)
	})
	routes.HandleFunc("/v1/usage", func(w http.ResponseWriter, _ *http.Request) {
		<-scanned
		fmt.Fprint(w, `{"by":"day","rows":[{"key":"2026-08-01","cost_usd":1.5}],"total":{"cost_usd":1.5}}`)
	})
	server := &http.Server{Handler: routes}
	defer server.Close()
	time.AfterFunc(600*time.Millisecond, func() { // Later than deckctl waits for a deckd that holds no lock.
		if listener, err := net.Listen("unix", home.Socket()); err == nil {
			_ = server.Serve(listener)
		}
	})

	var stdout, stderr strings.Builder
	env := &cli.Env{
		In: bufio.NewReader(strings.NewReader("")), Out: screen.New(&stdout), Err: screen.New(&stderr),
		Patience: time.Minute, Now: time.Now, Paths: func() (paths.Paths, error) { return home, nil },
	}
	env.Err.Width = 80
	if code := Run(t.Context(), env, []string{"usage"}); code != Done || !strings.Contains(stdout.String(), "$1.50") {
		t.Fatalf("exit %d, %q, %q", code, stdout.String(), stderr.String())
	}
	const bar = "Counting usage  50% [############------------] 250 of 500 MB"
	if want := "\r" + bar + "\r" + strings.Repeat(" ", len(bar)) + "\r"; !strings.HasSuffix(stderr.String(), want) {
		t.Errorf("the bar was not drawn and cleared: %q", stderr.String())
	}
}

// An agent may take its time over the keys of an answer or a stop, and a channel over a test.
func TestACommandOutlastsThePatienceWhileDeckdIsAlive(t *testing.T) {
	const patience = 2 * time.Second
	home := emptyHome(t)
	routes := http.NewServeMux()
	routes.HandleFunc("/v1/index", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{}`) })
	routes.HandleFunc("POST /v1/sessions/s/stop", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(patience + 100*time.Millisecond)
		fmt.Fprint(w, `{"id":"s","state":"idle"}`)
	})
	listener, err := net.Listen("unix", home.Socket())
	if err != nil {
		t.Fatal(err)
	}
	server := &http.Server{Handler: routes}
	defer server.Close()
	go func() { _ = server.Serve(listener) }()
	if code, stderr := runWithin(t, patience, home, io.Discard, "stop s"); code != Done {
		t.Errorf("exit %d, %q", code, stderr)
	}
}
