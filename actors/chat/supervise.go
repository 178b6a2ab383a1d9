package chat

import (
	"cmp"
	"context"
	"errors"
	"time"

	"deckd/actors/deck"
)

const (
	// A process in a turn is asked for a sign of life this often, and has this long to give it.
	pingEvery, pingTimeout = 20 * time.Second, 20 * time.Second
	// restingLife is how long a chat without a process stays on the board.
	restingLife = 12 * time.Hour
)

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
	if left = time.Until(p.restingSince.Add(s.restLimit(p))); left <= 0 {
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
		case live.Origin != deck.InChat || live.PID != 0 || c.duty(id, deck.Duty{}).Role == deck.AsMain: // Its work may come on any night.
		case left > 0 || live.Unseen || live.Queued > 0:
			c.endLater(id, max(left, time.Hour))
		default:
			_ = c.End(context.Background(), id, "nobody has used it for 12 hours", "") // It stays on the board, which harms nothing.
		}
	})
}
