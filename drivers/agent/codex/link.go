package codex

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"

	"deckd/actors/deck"
	"deckd/drivers/agent"
	"deckd/drivers/agent/codex/appserver"
	"deckd/drivers/process"
	"deckd/drivers/safefile"
	"deckd/drivers/watch"
)

// A socket can appear just before it takes connections, and a killed server leaves its link
// behind for the next one. So each change starts a few tries, at doubling distances.
const firstRedial, lastRedial = 20 * time.Millisecond, 3 * time.Second

var linkRefused = deck.Problem{
	Code: "codex_link_failed", Warning: true,
	Message: "Codex's shared server runs, but deckd cannot talk to it; its sessions are only observed",
	Fix:     "the log has the cause; update deckd",
}

// link joins Codex's shared server whenever there is one. It never starts or ends it.
type link struct {
	agent.Host
	home       home
	placements *watch.Placements
	receipts   *receipts
	chats      *chatter

	current atomic.Pointer[server]
	refused atomic.Bool
	// sessions holds the ids of those that the current server has loaded.
	sessions sync.Map
}

func (l *link) has(session string) bool {
	_, ok := l.sessions.Load(session)
	return ok || l.chats.has(session)
}

// speaksFor reports whether a link tells all about a session that a process runs, or will once it has joined.
func (l *link) speaksFor(session string, pid int) bool {
	if l.chats.has(session) || l.chats.owns(pid) {
		return true
	}
	if server := l.current.Load(); server != nil {
		return l.has(session) || pid != 0 && pid == server.conn.PID
	}
	return pid != 0 && !l.refused.Load() && slices.Contains(process.Command(pid), "app-server") &&
		pid == appserver.Listener(appserver.Socket(string(l.home)))
}

// ends reports whether a session's end is left to the link, or to the exit of its server.
// A server that restarts fires SessionEnd and drops its locks, but its successor takes the threads over.
func (l *link) ends(seat deck.Seat) bool { return seat.Respawns && !l.refused.Load() }

// announce puts a thread on the board afresh, as when it is resumed while still loaded. It reports whether the shared server has it.
func (l *link) announce(ctx context.Context, id string) (loaded bool) {
	if s := l.current.Load(); s != nil {
		_ = s.do(ctx, func() error { // The next link announces every thread.
			var read struct{ Thread appserver.Thread }
			t := s.thread(id)
			if loaded = t != nil; loaded && t.isSession() && s.call("thread/read", object{"threadId": id}, &read) == nil {
				t.announce(read.Thread)
				t.confirmRest()
			}
			s.commit()
			return nil
		})
	}
	return loaded
}

// left ends a session that its terminal has left, if its thread was unloaded before that.
func (l *link) left(ctx context.Context, id string) {
	if s := l.current.Load(); s != nil && l.has(id) {
		_ = s.do(ctx, func() error { // So does the next link.
			if s.threads[id] == nil {
				s.unloaded.Add(id, reloadGrace)
			}
			return nil
		})
	}
}

func (l *link) serve(ctx context.Context) error {
	files, err := newLookout(l.home)
	if err != nil {
		return err
	}
	defer files.Close()
	socket := appserver.Socket(string(l.home))
	for pause := firstRedial; ctx.Err() == nil; pause = min(2*pause, 2*lastRedial) {
		if err := files.aim(filepath.Dir(socket)); err != nil {
			return err
		}
		began := time.Now()
		err := l.join(ctx, socket)
		if err != nil && !errors.Is(err, appserver.ErrAbsent) && ctx.Err() == nil && appserver.Listener(socket) != 0 {
			l.refused.Store(true)
			l.Problems.Report(linkRefused, "error", err)
			return err
		}
		l.recovered()
		if time.Since(began) > lastRedial {
			pause = firstRedial
		}
		var redial <-chan time.Time
		if safefile.Exists(socket) && (pause <= lastRedial || err == nil) {
			redial = time.After(pause)
		}
		if changed, err := awaitChange(ctx, files, redial); err != nil {
			return err
		} else if changed {
			pause = firstRedial
		}
	}
	return nil
}

func (l *link) recovered() {
	l.refused.Store(false)
	l.Problems.Clear(linkRefused)
}

func awaitChange(ctx context.Context, files *lookout, redial <-chan time.Time) (changed bool, err error) {
	for {
		select {
		case event := <-files.Events:
			if event.Has(fsnotify.Create | fsnotify.Remove | fsnotify.Rename) {
				return true, nil
			}
		case err := <-files.Errors:
			return false, err
		case <-files.again:
			return true, nil
		case <-redial:
			return false, nil
		case <-ctx.Done():
			return false, nil
		}
	}
}

// join follows the server until the connection ends, which is no error.
func (l *link) join(ctx context.Context, socket string) error {
	conn, err := appserver.Dial(ctx, socket)
	if err != nil {
		return err
	}
	defer conn.Close()
	s := newServer(ctx, l, conn)
	l.current.Store(s)
	defer l.current.Store(nil)
	defer s.part()
	if err := s.adoptAll(); err != nil {
		return err
	}
	l.recovered()
	l.Log.Info("joined Codex's shared server", "version", conn.Version, "pid", conn.PID)
	return s.follow()
}
