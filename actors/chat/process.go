package chat

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
)

const (
	// MaxProcesses bounds the agents that run for chats. A resting one makes room for a new one.
	MaxProcesses = 16
	startTimeout = 90 * time.Second
	// A process in a turn is asked for a sign of life this often, and has this long to give it.
	pingEvery, pingTimeout = 20 * time.Second, 20 * time.Second
	reportTimeout          = 10 * time.Second
	// restingLife is how long a chat without a process stays on the board.
	restingLife = 12 * time.Hour
)

// process is one run of a chat's agent.
type process struct {
	deck.ChatProcess
	folders []string    // as at its start
	open    atomic.Bool // ChatProcess is set
	stirred chan struct{}
	ending  context.Context // ends when the process is to
	cancel  context.CancelCauseFunc
	gone    chan struct{} // closed once its end is reported
	telling sync.Mutex    // keeps word that it runs from following word of its end

	restingSince time.Time // under Chats.mu; zero while it is in use
}

func (p *process) end(why string) { p.cancel(errors.New(why)) }

func (c *Chats) report(ctx context.Context, record Record, event deck.Event) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), reportTimeout)
	defer cancel()
	return c.Sessions.ReportAll(ctx, deck.Report{ID: deck.NewID(time.Now()), Agent: record.Agent, Session: record.Session, Events: []deck.Event{event}})
}

// reportRunning says nothing without a process, since the next one starts from the record.
func (c *Chats) reportRunning(ctx context.Context, v *conversation) error {
	record, p := v.state()
	if p == nil {
		return nil
	}
	p.telling.Lock()
	defer p.telling.Unlock()
	if p.ending.Err() != nil {
		return nil
	}
	return c.report(ctx, record, deck.Event{
		Kind: deck.KindChat, Driving: &deck.Driving{Running: true, Yolo: record.YoloBy},
		Facts: deck.Facts{Cwd: record.Dir}, Seat: deck.Seat{Dir: record.Dir},
	})
}

func (c *Chats) chatter(agent string) (deck.Chatter, error) {
	if chatter := c.Chatters[agent]; chatter != nil {
		return chatter, nil
	}
	return nil, deck.Errorf(deck.Invalid, "deckd cannot chat with %q; use %s", deck.Line(agent, deck.NameLimit), c.agents())
}

func (c *Chats) launch(record Record, env []string) (deck.Chatter, deck.ChatLaunch, error) {
	if len(env) == 0 {
		env = c.Env
	}
	launch := deck.ChatLaunch{Launch: deck.Launch{Dir: record.Dir, Session: record.Session, Env: deck.Inherit(env)}, ChatSettings: record.Settings}
	chatter, err := c.chatter(record.Agent)
	return chatter, launch, cmp.Or(err, checkFolder(record.Dir))
}

func checkFolder(dir string) error {
	switch info, err := os.Stat(dir); {
	case dir == "":
		return deck.Errorf(deck.Conflict, "the conversation's folder is unknown on this machine")
	case err != nil:
		return deck.Errorf(deck.Conflict, "cannot use the folder %s: %v", deck.Line(dir, deck.PathLimit), errors.Unwrap(err))
	case !info.IsDir():
		return deck.Errorf(deck.Invalid, "%s is not a folder", deck.Line(dir, deck.PathLimit))
	}
	return nil
}

// ready returns the conversation's process, which it starts if need be. The caller holds the conversation's turn.
func (c *Chats) ready(ctx context.Context, v *conversation) (*process, error) {
	record, p := v.state()
	live, wasLive := c.Sessions.Live(v.id)
	if p != nil && c.claim(p) && (live.State == deck.Working || live.State == deck.Waiting || c.fit(ctx, p, record)) {
		return p, nil
	}
	if p != nil {
		p.end("the agent was restarted")
		<-p.gone
	}
	switch now, isLive := c.Sessions.Live(v.id); {
	case isLive && now.Origin != deck.InChat:
		return nil, deck.Errorf(deck.Conflict, "session %s runs in a terminal; change it there", v.id)
	case wasLive && !isLive:
		return nil, deck.Errorf(deck.Conflict, "session %s has just been ended", v.id)
	}
	if err := c.load(ctx, v); err != nil {
		return nil, err
	}
	return c.start(ctx, v)
}

// claim keeps a process from being ended for its idleness, unless that has begun.
func (c *Chats) claim(p *process) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	p.restingSince = time.Time{}
	signal(p.stirred)
	return p.ending.Err() == nil
}

// start opens a process. A new conversation gets its id on the way, and is then held for the caller.
func (c *Chats) start(ctx context.Context, v *conversation) (*process, error) {
	v.mu.Lock()
	record, env := v.record, v.env
	v.mu.Unlock()
	chatter, launch, err := c.launch(record, env)
	if err != nil {
		return nil, err
	}
	p := &process{folders: record.Settings.Folders, stirred: make(chan struct{}, 1), gone: make(chan struct{})}
	p.ending, p.cancel = context.WithCancelCause(context.Background())
	if err := c.makeRoom(p); err != nil {
		return nil, err
	}
	if c.MakeUploads != nil {
		if uploads, err := c.MakeUploads(record); err == nil { // A chat can do without, and an upload will say why it fails.
			launch.Folders = append(slices.Clip(launch.Folders), uploads)
		}
	}
	if c.Instructions != nil {
		launch.Instructions = c.Instructions(ctx, record)
	}
	// A caller who leaves does not waste the start, since its message is likely to come again.
	starting, cancel := context.WithTimeout(p.ending, startTimeout)
	defer cancel()
	s := &sink{Chats: c, conversation: v, process: p}
	if p.ChatProcess, err = chatter.Open(starting, launch, s); err != nil {
		if starting.Err() != nil && p.ending.Err() == nil {
			err = deck.Errorf(deck.Conflict, "%s did not start within %s; run it in a terminal to see why", record.Agent, startTimeout)
		}
		err = startError(record.Agent, err)
		p.cancel(err)
		s.finish()
		return nil, err
	}
	p.open.Store(true)
	go s.supervise()
	return p, nil
}

// startError words a driver's own failure for the person who waits on it.
func startError(agent string, err error) error {
	if _, worded := errors.AsType[*deck.Error](err); err == nil || worded {
		return err
	}
	return deck.Errorf(deck.Conflict, "%s failed: %s", agent, deck.Line(err.Error(), 4*deck.SummaryLimit))
}

func (c *Chats) makeRoom(p *process) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	var longest *process
	count := 0
	for other := range c.running {
		if other.ending.Err() != nil {
			continue
		}
		if count++; !other.restingSince.IsZero() && (longest == nil || other.restingSince.Before(longest.restingSince)) {
			longest = other
		}
	}
	switch {
	case c.stopping:
		return deck.Errorf(deck.Unavailable, "deckd is stopping")
	case count >= MaxProcesses && longest == nil:
		return deck.Errorf(deck.TooMany, "%d chats are at work already; wait for one, or stop it", MaxProcesses)
	case count >= MaxProcesses:
		longest.end("it made room for another chat")
	}
	c.running[p] = struct{}{}
	c.work.Add(1)
	return nil
}

// sink joins a process to its conversation.
type sink struct {
	*Chats
	conversation *conversation
	process      *process
	begun        bool
	mode         string // the agent's, when last seen
}

func (s *sink) Begin(ctx context.Context, session string) error {
	v := s.conversation
	if !deck.ValidID(session) || v.id != "" && v.id != session {
		return deck.Errorf(deck.Conflict, "the agent opened the conversation %q instead", deck.Line(session, deck.NameLimit))
	}
	v.mu.Lock()
	v.record.Session, v.process = session, s.process
	record := v.record
	v.mu.Unlock()
	if v.id == "" {
		v.id = session
		v.thread.reset(deck.Thread{})
		s.holdKnown(session, v)
	}
	s.begun = true
	s.holdKnown(session, v)
	if err := s.Store.SaveChat(ctx, record); err != nil {
		return err
	}
	return s.reportRunning(ctx, v)
}

func (s *sink) Put(block deck.Block) {
	record, _ := s.conversation.state()
	s.dress(record, &block)
	s.conversation.thread.put(block)
}

func (s *sink) Append(id, text string) { s.conversation.thread.append(id, text) }

// supervise ends a process that hangs or has rested for long, and reports its end.
func (s *sink) supervise() {
	p := s.process
	defer s.finish()
	defer s.Problems.Contain("the chat " + s.conversation.id)
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		record, _ := s.conversation.state()
		p.end(record.Agent + " ended during the turn: " + cmp.Or(p.Wait(), errors.New("it exited")).Error() + "; your next message starts it again")
	}()
	timer := time.NewTimer(pingEvery)
	defer timer.Stop()
	for lastSign := time.Now(); p.ending.Err() == nil; {
		s.followMode()
		wait, resting := s.rest()
		if !resting {
			wait = time.Until(lastSign.Add(pingEvery))
		}
		timer.Reset(wait)
		select {
		case <-p.ending.Done():
		case <-p.stirred:
			lastSign = time.Now()
		case <-timer.C:
			if !resting && !s.answers(p.ending, p) {
				p.end("the agent hung and was ended; your next message starts it again")
			}
			lastSign = time.Now()
		}
	}
	p.Close()
	<-exited
}

// followMode keeps a chosen mode at the agent's own, which an approved plan changes. Else a fork or the next process would go back.
func (s *sink) followMode() {
	v := s.conversation
	if live, _ := s.Sessions.Live(v.id); live.Mode == s.mode {
		return
	}
	select {
	case v.turn <- struct{}{}:
		defer v.unlock()
	default:
		return // Whoever has the turn stirs the process afterwards.
	}
	live, _ := s.Sessions.Live(v.id)
	before, _ := v.state()
	record := before
	s.mode, record.Settings.Mode = live.Mode, live.Mode
	if before.Settings.Mode == "" || live.Mode == "" || live.Mode == before.Settings.Mode || s.check(s.process.ending, s.process, before, record) != nil {
		return
	}
	if err := s.keep(context.Background(), v, record); err != nil {
		s.Log.Warn("could not record a chat's mode", "session", v.id, "error", err)
	}
}

// rest says whether the chat rests and for how much longer it may, and ends the process once that is over.
func (s *sink) rest() (left time.Duration, resting bool) {
	p, v := s.process, s.conversation
	live, isLive := s.Sessions.Live(v.id)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case !isLive:
		p.end("the session has ended")
	case live.State == deck.Working || live.State == deck.Waiting || len(v.turn) > 0:
		p.restingSince = time.Time{}
		return 0, false
	case p.restingSince.IsZero():
		p.restingSince = time.Now()
	}
	if left = time.Until(p.restingSince.Add(s.IdleAfter)); left <= 0 {
		p.end("it was idle")
	}
	return left, true
}

func (c *Chats) answers(ctx context.Context, p *process) bool {
	ctx, cancel := context.WithTimeout(ctx, pingTimeout)
	defer cancel()
	return p.Ping(ctx) == nil
}

func (s *sink) finish() {
	p, v := s.process, s.conversation
	defer s.work.Done()
	defer close(p.gone)
	p.end("deckd failed; see its log")
	s.mu.Lock()
	delete(s.running, p)
	s.mu.Unlock()
	if !s.begun {
		return
	}
	why := context.Cause(p.ending).Error()
	live, _ := s.Sessions.Live(v.id)
	if v.thread.closeAll(); (live.State == deck.Working || live.State == deck.Waiting) && !live.Stopping {
		v.thread.put(deck.Block{ID: deck.NewID(time.Now()), Kind: deck.ErrorBlock, At: time.Now().UTC(), Text: why})
	}
	record, _ := v.state()
	p.telling.Lock()
	if err := s.report(context.Background(), record, deck.ProcessGone(why)); err != nil {
		s.Log.Warn("could not record the end of a chat's process", "session", v.id, "error", err)
	}
	p.telling.Unlock()
	v.mu.Lock()
	v.process = nil
	v.mu.Unlock()
	s.endLater(v.id, restingLife)
	s.drop(v)
}

// endLater takes a chat off the board once nobody has used it for long, and its last turn has been seen.
func (c *Chats) endLater(id string, after time.Duration) {
	time.AfterFunc(after, func() {
		live, _ := c.Sessions.Live(id)
		switch left := time.Until(live.UpdatedAt.Add(restingLife)); {
		case live.Origin != deck.InChat || live.PID != 0:
		case left > 0 || live.Unseen || live.Queued > 0:
			c.endLater(id, max(left, time.Hour))
		default:
			_ = c.End(context.Background(), id, "nobody has used it for 12 hours", "") // It stays on the board, which harms nothing.
		}
	})
}
