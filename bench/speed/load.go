package main

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/errgroup"

	"deckd/actors/deck"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

const (
	targetRate   = 10_000
	loadSessions = 1000
	loadClients  = 20
)

// sender is one session's part of the load. Its payloads are made beforehand, since the generator shares the cores.
type sender struct {
	id     string
	start  []byte
	events [][]byte
}

// outcome is how a server bore the load.
type outcome struct {
	latencies samples
	rate      float64
	cpu       time.Duration // for each event
	ownCPU    time.Duration // the generator's, stream clients included
	keptUp    int
	lag       time.Duration // from the last reply until every client had the last patch
}

func measureLoad(b *bench) error {
	deckd, err := b.deckd()
	if err != nil {
		return err
	}
	each := int(float64(b.rate)*b.load.Seconds()) / loadSessions
	senders := make([]sender, loadSessions)
	size := 0
	for i := range senders {
		session := payload.NewSession(deckd.Work, deckd.ClaudeDir)
		s := sender{id: session.ID, start: session.Start()}
		for turn := 0; len(s.events) < each; turn++ {
			s.events = append(s.events, session.Turn(turn)...)
		}
		s.events = s.events[:each]
		senders[i], size = s, size+len(slices.Concat(s.events...))
	}

	relay, err := b.relay()
	if err != nil {
		return err
	}
	relayed, err := b.drive(relay, senders)
	if relay.process.Kill(); err != nil {
		return fmt.Errorf("relay: %w", err)
	}
	own, err := b.drive(deckd, senders)
	if err != nil {
		return err
	}
	stored, err := b.verifyStore(deckd, senders)
	if err != nil {
		return err
	}

	events := each * loadSessions
	// The last replies come after the last due moment, so the achieved rate stays just below the offered one.
	b.judge(b.rate >= targetRate && own.rate >= 0.99*targetRate, row{
		"Committed events, 1000 sessions, 20 clients", fmt.Sprintf("%.0f/s", own.rate), "10000/s, within 1%", fmt.Sprintf("relay %.0f/s", relayed.rate),
	})
	b.under("  p99 from the due moment", own.latencies.percentile(99), 25*time.Millisecond, "relay "+millis(relayed.latencies.percentile(99)))
	b.print("", row{"  p50", millis(own.latencies.percentile(50)), "", "relay " + millis(relayed.latencies.percentile(50))})
	b.print("", row{"  CPU for each event", own.cpu.String(), "", fmt.Sprintf("relay %s; the generator adds %s", relayed.cpu, own.ownCPU)})
	b.judge(own.keptUp == loadClients, row{"  clients that kept up", strconv.Itoa(own.keptUp), "all 20", fmt.Sprint("relay ", relayed.keptUp)})
	b.print("", row{"  last reply to last patch", millis(own.lag), "", "relay " + millis(relayed.lag)})
	b.judge(stored/events < 1000, row{"  stored for each event", fmt.Sprint(stored/events, " B"), "under 1 KB", fmt.Sprintf("payload %d B", size/events)})
	return nil
}

// drive sends each event at its due moment, and times it from then, so that a stall counts against all that it delays.
func (b *bench) drive(s server, senders []sender) (o outcome, err error) {
	lines := make([]*line, len(senders))
	for i, sender := range senders {
		if lines[i], err = dial(s); err != nil {
			return o, err
		}
		defer lines[i].Close()
		if err := lines[i].post(sender.start); err != nil {
			return o, err
		}
	}
	crowd, err := gather(s, loadClients)
	if err != nil {
		return o, err
	}
	defer crowd.close()

	each := len(senders[0].events)
	o.latencies = make(samples, each*len(senders))
	runtime.GC()
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	before, err := b.usageAfter(0, [2]server{s, self()})
	if err != nil {
		return o, err
	}
	gap := time.Second / time.Duration(b.rate)
	start := time.Now().Add(100 * time.Millisecond)
	group, ctx := errgroup.WithContext(b.ctx)
	for i, sender := range senders {
		group.Go(func() error {
			for n, event := range sender.events {
				place := n*len(senders) + i
				due := start.Add(time.Duration(place) * gap)
				time.Sleep(time.Until(due))
				if err := errors.Join(lines[i].post(event), ctx.Err()); err != nil {
					return err
				}
				o.latencies[place] = time.Since(due)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return o, err
	}
	end := time.Now()
	o.rate = float64(len(o.latencies)) / end.Sub(start).Seconds()
	after, err := b.usageAfter(0, [2]server{s, self()})
	if err != nil {
		return o, err
	}
	perEvent := func(i int) time.Duration {
		return ((after[i].cpu - before[i].cpu) / time.Duration(len(o.latencies))).Round(time.Microsecond)
	}
	o.cpu = perEvent(0)
	o.ownCPU = perEvent(1) - o.cpu // The server is this process's child.
	o.keptUp, o.lag, err = crowd.caughtUp(b, s, end)
	return o, err
}

func self() server { return server{process: &lab.Process{PID: os.Getpid()}} }

// verifyStore kills deckd, so that only what it committed is left, and returns the size of the store.
func (b *bench) verifyStore(deckd server, senders []sender) (int, error) {
	deckd.process.Kill()
	deckd, err := b.deckdIn(deckd.Home)
	for i := 0; err == nil && i < len(senders); i++ {
		err = b.verifyCommitted(deckd, senders[i].id, 1+len(senders[i].events))
	}
	if err == nil {
		err = (&lab.Daemon{Process: deckd.process}).Stop()
	}
	if err != nil {
		return 0, err
	}
	files, _ := filepath.Glob(deckd.Paths.Database() + "*")
	size := 0
	for _, file := range files {
		info, err := os.Stat(file)
		if err != nil {
			return 0, err
		}
		size += int(info.Size())
	}
	return size, nil
}

// line is a kept-alive connection that costs the generator little.
type line struct {
	net.Conn
	reader   *bufio.Reader
	request  []byte
	response fasthttp.Response
}

func dial(s server) (*line, error) {
	conn, err := net.Dial("unix", s.Paths.Socket())
	return &line{Conn: conn, reader: bufio.NewReaderSize(conn, 1024)}, err
}

func (l *line) post(event []byte) error {
	now := time.Now()
	l.request = fmt.Appendf(l.request[:0], "POST /v1/hooks/claude HTTP/1.1\r\nHost: deckd\r\nContent-Length: %d\r\n"+
		deck.EventIDHeader+": %s\r\n"+deck.EventTimeHeader+": %d\r\n\r\n", len(event), deck.NewID(now), now.UnixMicro())
	l.request = append(l.request, event...)
	if _, err := l.Write(l.request); err != nil {
		return err
	}
	if err := l.response.Read(l.reader); err != nil {
		return err
	}
	if l.response.StatusCode() != http.StatusOK {
		return fmt.Errorf("status %d: %s", l.response.StatusCode(), l.response.Body())
	}
	return nil
}
