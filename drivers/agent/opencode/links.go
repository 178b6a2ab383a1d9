package opencode

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent"
	"deckd/drivers/process"
	"deckd/drivers/safefile"
)

// links serves the plugins, one connection for each opencode process, and is the control of their sessions.
type links struct {
	agent.Host

	mu        sync.Mutex
	bySession map[string]*link
	byPID     map[int]*link
	expected  map[int]chan int // by the process that deckd has started
	chats     map[string]*chat
}

func (all *links) serve(ctx context.Context) error {
	path := Socket(all.Paths)
	// deckd holds the home's lock, so a socket that is in the way is a dead one.
	if err := safefile.Remove(path); err != nil {
		return err
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path})
	if err != nil {
		return fmt.Errorf("listen for opencode: %w", err)
	}
	_ = os.Chmod(path, 0o600) // The folder's mode is what protects it.

	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	running.Go(func() {
		<-ctx.Done()
		_ = listener.Close()
	})
	for {
		conn, err := listener.AcceptUnix()
		if errors.Is(err, net.ErrClosed) {
			return nil
		} else if err != nil {
			return fmt.Errorf("accept opencode: %w", err)
		}
		pid, err := process.Peer(conn)
		if err != nil { // It has left already.
			_ = conn.Close()
			continue
		}
		l := newLink(all, conn, pid)
		all.mu.Lock()
		earlier := all.byPID[pid]
		all.byPID[pid] = l
		all.mu.Unlock()
		running.Go(func() {
			defer all.Problems.Contain("a link to opencode")
			l.serve(ctx, earlier)
		})
	}
}

func (all *links) of(session string) *link {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.bySession[session]
}

func (all *links) ofProcess(pid int) *link {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.byPID[pid]
}

// expect tells which process is the first to connect, of one and its descendants.
func (all *links) expect(pid int) (linked <-chan int, forget func()) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.expected[pid] = make(chan int, 1)
	return all.expected[pid], func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		delete(all.expected, pid)
	}
}

func (all *links) arrive(l *link) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, pid := range append([]int{l.pid}, l.ancestors...) {
		select {
		case all.expected[pid] <- l.pid:
		default:
		}
	}
}

func (all *links) chatOf(session string) *chat {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.chats[session]
}

func (all *links) drive(c *chat) {
	all.mu.Lock()
	defer all.mu.Unlock()
	all.chats[c.id] = c
}

func (all *links) release(c *chat) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.chats[c.id] == c {
		delete(all.chats, c.id)
	}
}

// follow makes a link the one that speaks for a session, or, after its end, no longer.
func (all *links) follow(l *link, session string, kind deck.Kind) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if kind == deck.KindStart {
		all.bySession[session] = l
	} else if kind == deck.KindEnd && all.bySession[session] == l {
		delete(all.bySession, session)
	}
}

// leave returns the sessions that a link spoke for.
func (all *links) leave(l *link) (sessions []string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byPID[l.pid] == l {
		delete(all.byPID, l.pid)
	}
	maps.DeleteFunc(all.bySession, func(session string, owner *link) bool {
		if owner == l {
			sessions = append(sessions, session)
		}
		return owner == l
	})
	return sessions
}

var errNoLink = deck.Errorf(deck.Unavailable, "opencode is not connected to deckd")

func (all *links) Route(session deck.SessionDetail, _ deck.Message) deck.Route {
	if all.of(session.ID) == nil {
		return deck.Route{Note: errNoLink.Error()}
	}
	return deck.Route{Name: "plugin"}
}

func (all *links) Send(ctx context.Context, session deck.SessionDetail, message deck.Message) error {
	l := all.of(session.ID)
	if l == nil {
		return errNoLink
	}
	switch status, err := l.call(ctx, command{Op: "send", Session: session.ID, Text: message.Text, Steer: message.Steer, Agent: session.Mode}); {
	case err != nil || status == http.StatusOK:
		return err
	case status == http.StatusConflict:
		return deck.Errorf(deck.Unavailable, "opencode is still busy")
	default:
		return deck.Errorf(deck.Conflict, "opencode refused the message with status %d", status)
	}
}

func (all *links) Stop(ctx context.Context, session deck.SessionDetail) error {
	return all.of(session.ID).stop(ctx, session.ID)
}

// stop fails on a nil link.
func (l *link) stop(ctx context.Context, session string) error {
	if l == nil {
		return errNoLink
	}
	const patience = 10 * time.Second
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	l.sweep(func(p *pending) bool { return p.session == session }, replyReject, "the turn was stopped")
	if status, err := l.call(ctx, command{Op: "stop", Session: session}); err != nil {
		return deck.Errorf(deck.Unavailable, "%v; press Esc twice in its terminal", err)
	} else if status != http.StatusOK {
		return deck.Errorf(deck.Conflict, "opencode refused to stop with status %d; press Esc twice in its terminal", status)
	}
	return nil
}
