package codex

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/watch"
)

type object = appserver.Object

// reloadGrace is how long an unloaded thread stays on the board. A terminal that reconnects unloads its thread and loads it again.
const reloadGrace = time.Second

var (
	linkOffer = deck.Offering(deck.CanAnswer, deck.CanStop, deck.CanSend, deck.CanSteer, deck.CanMode)
	linkLost  = deck.Errorf(deck.Unavailable, "deckd has lost Codex's shared server")
)

// server is one connection to the shared server, or to a chat's own. All of it belongs to the link's goroutine; others come in through do.
type server struct {
	*link
	ctx     context.Context // the service's
	conn    *appserver.Conn
	threads map[string]*thread
	agenda  *watch.Agenda[string]
	// unloaded holds the sessions that end unless their thread comes back.
	unloaded *watch.Agenda[string]
	errands  chan func()
	gone     chan struct{}
	// caughtUp means that every loaded thread is known, and so every subagent.
	caughtUp bool
	// chat is set on a private server, where no terminal shows what deckd leaves alone.
	chat deck.ChatSink

	reports []deck.Report
	// failure is the first error of a commit, after which only a new connection can catch up.
	failure error
}

func newServer(ctx context.Context, l *link, conn *appserver.Conn) *server {
	return &server{
		link: l, ctx: ctx, conn: conn, threads: map[string]*thread{},
		agenda: watch.NewAgenda[string](), unloaded: watch.NewAgenda[string](), errands: make(chan func()), gone: make(chan struct{}),
	}
}

func (s *server) adoptAll() error {
	var loaded struct{ Data []string }
	if err := s.call("thread/loaded/list", object{}, &loaded); err != nil {
		return err
	}
	for _, id := range loaded.Data {
		s.thread(id)
	}
	if s.lost() {
		return errors.New("the connection ended while deckd caught up")
	}
	s.caughtUp = true
	for _, t := range s.threads {
		if t.isSession() {
			t.confirmRest()
		}
	}
	for id, placement := range s.placements.Live() {
		if placement.Agent == Name && placement.Seat.PID == s.conn.PID && s.conn.PID != 0 && !s.has(id) {
			s.unloaded.Add(id, reloadGrace)
		}
	}
	return nil
}

func (s *server) endUnlessLoaded(id string) {
	// One of deckd's terminals may be on a dialog, and load its thread only afterwards.
	if live, _ := s.Sessions.Live(id); s.thread(id) != nil || s.lost() || live.Pane.Terminal != "" {
		return
	}
	s.reports = append(s.reports, watch.Report(Name, id, deck.Event{
		Kind: deck.KindEnd, Source: deck.FromLink, Text: "closed", Seat: deck.Seat{PID: s.conn.PID},
	}))
	s.commit()
	s.sessions.Delete(id)
}

func (s *server) lost() bool {
	select {
	case <-s.conn.Lost():
		return true
	default:
		return false
	}
}

func (s *server) follow() error {
	for s.commit(); s.failure == nil; s.commit() {
		select {
		case message := <-s.conn.Inbox():
			s.receive(message)
		case errand := <-s.errands:
			errand()
		case <-s.agenda.Ready():
			for _, id := range s.agenda.Take() {
				if t := s.threads[id]; t != nil {
					t.review()
				}
			}
		case <-s.unloaded.Ready():
			for _, id := range s.unloaded.Take() {
				s.endUnlessLoaded(id)
			}
		case <-s.conn.Lost():
			if len(s.conn.Inbox()) == 0 {
				return nil
			}
		}
	}
	return s.failure
}

// part withdraws the requests and offers. The sessions end only when the server's process does.
func (s *server) part() {
	close(s.gone)
	for _, t := range s.threads {
		if t.isSession() && s.ctx.Err() == nil {
			t.tell("", deck.Event{Kind: deck.KindFacts, Offer: deck.NoOffer})
		}
	}
	s.commit()
	s.sessions.Clear()
}

func (s *server) commit() {
	if err := s.Sessions.ReportAll(s.ctx, s.reports...); err != nil && s.failure == nil {
		s.failure = fmt.Errorf("commit what Codex said: %w", err)
	}
	s.reports = nil
}

func (s *server) call(method string, params object, result any) error {
	s.commit() // What is known need not wait for the server.
	return s.conn.Call(s.ctx, method, params, result)
}

// do runs an errand on the link's goroutine.
func (s *server) do(ctx context.Context, errand func() error) error {
	done := make(chan error, 1)
	select {
	case s.errands <- func() {
		err := errors.New("the link to Codex failed")
		defer func() { done <- err }()
		err = errand()
	}:
		return <-done
	case <-s.gone:
	case <-ctx.Done():
	}
	return linkLost
}

func (s *server) receive(message appserver.Message) {
	if message.ID != nil {
		var request appserver.Request
		if jsonl.Tolerant(message.Params, &request) == nil {
			if t := s.thread(request.ThreadID); t != nil && t.root != nil {
				t.requested(message, &request)
			} else {
				s.refuse(message.ID, "Codex asked for something outside this conversation")
			}
		}
		return
	}
	var n appserver.Notice
	if err := jsonl.Tolerant(message.Params, &n); err != nil {
		return
	}
	id := cmp.Or(n.ThreadID, n.Thread.ID)
	switch t := s.threads[id]; {
	case message.Method == "thread/closed" || n.Status.Unloaded():
		if t != nil {
			t.close()
		}
	case message.Method == "thread/started" && t == nil:
		s.adopt(n.Thread, true)
	case t != nil || message.Method == "thread/status/changed" || n.TurnID != "" || n.Turn.ID != "":
		if t = s.thread(id); t != nil {
			t.notified(message, &n)
		}
	}
}

// thread returns a loaded thread. Subagents and resumed threads are not announced, so it asks about one that is new.
func (s *server) thread(id string) *thread {
	if t := s.threads[id]; t != nil || !deck.ValidID(id) {
		return t
	}
	var read struct{ Thread appserver.Thread }
	if err := s.call("thread/read", object{"threadId": id}, &read); err != nil || read.Thread.ID != id || read.Thread.Status.Unloaded() {
		s.Log.Debug("skipped a Codex thread", "thread", id, "error", err)
		return nil
	}
	return s.adopt(read.Thread, false)
}

func (s *server) adopt(about appserver.Thread, fresh bool) *thread {
	if !deck.ValidID(about.ID) {
		return nil
	}
	t := &thread{server: s, id: about.ID, cwd: about.Cwd, status: about.Status, asks: map[string]*ask{}}
	s.threads[t.id] = t
	switch {
	case about.Ephemeral:
	case about.ParentThreadID != "":
		if parent := s.thread(about.ParentThreadID); parent != nil && parent.root != nil {
			t.root, t.subagent = parent.root, subagent(t.id, about.AgentNickname)
		}
	case about.Source.SubAgent == nil:
		t.root = t
		s.sessions.Store(t.id, nil)
	}
	if t.root == nil {
		return t
	}
	t.since = t.firstNews()
	if t.isSession() {
		t.announce(about)
	}
	if fresh && !t.status.Active() {
		t.confirmRest()
	} else {
		t.catchUp()
	}
	return t
}

func (t *thread) announce(about appserver.Thread) {
	at := t.since
	if live, _ := t.Sessions.Live(t.id); t.chat == nil && live.Origin == deck.InChat {
		t.Yield(t.id) // Its process has let go of the thread, but may not be off the board yet.
		live, _ = t.Sessions.Live(t.id)
		at = afterChat(live, at)
	}
	t.tell("", deck.Event{
		Kind: deck.KindStart, At: at, Offer: linkOffer,
		Facts: deck.Facts{Cwd: about.Cwd, Title: about.Name, Model: about.Model, Effort: about.ReasoningEffort, Version: t.conn.Version},
		Seat:  deck.Seat{PID: t.conn.PID, AliveAt: time.Now(), Respawns: t.chat == nil, Dir: watch.LocalPath(about.Cwd), Transcript: watch.LocalPath(about.Path)},
	})
}
