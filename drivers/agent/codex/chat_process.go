package codex

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
)

// reportPatience is how long the last words of a server that has ended may take to be committed.
const reportPatience = 10 * time.Second

// chat is one thread on a private server, which the code for the shared one follows. It implements deck.ChatProcess.
type chat struct {
	private
	id      string
	order   deck.ChatLaunch
	feed    *feed
	control control
	over    chan struct{} // closed once all that it said is reported
	failure error         // deckd's own, set before over closes

	// These belong to the server's goroutine.
	chosen deck.ChatSettings
	now    deck.Facts // its model, effort and mode
}

func (p *chat) follow(c *chatter, about appserver.Thread) {
	ctx, cancel := context.WithCancel(context.Background())
	own := &link{Host: c.Host, home: c.home, receipts: new(receipts)}
	s := newServer(ctx, own, p.conn)
	s.chat, s.caughtUp, p.control = p.feed.sink, true, control{link: own, receipts: own.receipts}
	own.current.Store(s)
	p.feed.thread.Store(&p.id)
	about.Model, about.ReasoningEffort, about.Cwd = "", "", p.order.Dir
	if t := s.adopt(about, true); t != nil && t.isSession() {
		t.joined = true
		t.tell("", deck.Event{Kind: deck.KindFacts, Facts: p.now})
		s.commit()
	} else {
		s.failure = errors.New("the thread is a subagent's")
	}
	go func() {
		<-p.Exited()
		time.AfterFunc(reportPatience, cancel)
	}()
	go func() {
		defer close(p.over)
		defer c.running.CompareAndDelete(p.id, p)
		defer p.Close()
		defer close(s.gone)
		defer c.Problems.Contain("a chat with Codex")
		p.failure = s.follow()
	}()
}

// attempt stops waiting when ctx ends, which a call to a server that hangs does not. The work's own ctx ends with the process too.
func (p *chat) attempt(ctx context.Context, work func(context.Context) error) error {
	working, cancel := context.WithCancel(ctx)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- work(working) }()
	for over := p.over; ; over = nil {
		select {
		case err := <-done:
			if errors.Is(err, linkLost) {
				return deck.Errorf(deck.Unavailable, "Codex has ended")
			}
			return err
		case <-over:
			cancel()
		case <-ctx.Done():
			return errors.New("there is no answer from Codex")
		}
	}
}

func (p *chat) onThread(ctx context.Context, errand func(*thread) error) error {
	return p.attempt(ctx, func(ctx context.Context) error { return p.control.onThread(ctx, p.id, errand) })
}

// Send implements deck.ChatProcess.
func (p *chat) Send(ctx context.Context, message deck.Message) error {
	command, _ := message.Command()
	if command == compactCommand.Name {
		return p.compact(ctx, message)
	}
	var input []object
	if strings.TrimSpace(message.Text) != "" {
		input = appserver.Text(message.Text)
	}
	for _, image := range message.Images {
		input = append(input, object{"type": "localImage", "path": image})
	}
	if command != "" {
		skill, err := p.skill(ctx, command)
		if err != nil {
			return deck.Errorf(deck.Conflict, "look for the skill: %v", err) // Nothing was sent.
		}
		input = append(input, skill...)
	}
	params := userMessage(p.id, message)
	// A thread's own instructions would replace the user's, and cannot change once it has begun.
	if params["input"] = input; p.order.Instructions != "" {
		params["additionalContext"] = object{"deckd": object{"kind": "application", "value": p.order.Instructions}}
	}
	return p.attempt(ctx, func(ctx context.Context) error { return p.control.deliver(ctx, p.id, message, params) })
}

func (p *chat) compact(ctx context.Context, message deck.Message) error {
	if strings.TrimSpace(message.Text) != "/"+compactCommand.Name || len(message.Images) > 0 {
		return deck.Errorf(deck.Invalid, "Codex takes no text or images with /compact; send it alone")
	}
	return p.onThread(ctx, func(t *thread) error {
		if t.turn != nil || t.status.Active() { // It would cut the turn short.
			return deck.Errorf(deck.Unavailable, "the turn is still running")
		}
		return t.call("thread/compact/start", object{"threadId": t.id}, nil)
	})
}

// skill returns the input that runs a skill, or none if the name is no skill's, as when it is a path.
func (p *chat) skill(ctx context.Context, name string) ([]object, error) {
	var input []object
	if err := p.onThread(ctx, func(t *thread) error {
		skills, err := askSkills(t.ctx, t.conn, p.order.Dir)
		for _, skill := range skills {
			if skill.Name == name && input == nil {
				input = []object{{"type": "skill", "name": name, "path": skill.Path}}
			}
		}
		return err
	}); err != nil {
		return nil, err
	}
	return input, nil
}

// Stop implements deck.ChatProcess.
func (p *chat) Stop(ctx context.Context) error {
	err := p.attempt(ctx, func(ctx context.Context) error {
		return p.control.Stop(ctx, deck.SessionDetail{Session: deck.Session{ID: p.id}})
	})
	if deck.CodeOf(err) == deck.Conflict && strings.Contains(err.Error(), "no active turn") {
		return nil // It has just ended by itself.
	}
	return err
}

// Apply implements deck.ChatProcess.
func (p *chat) Apply(ctx context.Context, settings deck.ChatSettings) error {
	return p.onThread(ctx, func(t *thread) error {
		err := p.apply(t.ctx, t.conn, settings)
		t.tell("", deck.Event{Kind: deck.KindFacts, Facts: p.now})
		t.commit()
		return err
	})
}

// Menu implements deck.ChatProcess.
func (p *chat) Menu(ctx context.Context) (deck.ChatMenu, error) {
	var menu deck.ChatMenu
	if err := p.onThread(ctx, func(t *thread) (err error) {
		unchosen := p.now.Model // A conversation goes on with its last model, whatever Codex would pick for a new one.
		if p.chosen.Model != "" {
			unchosen = ""
		}
		menu, err = askMenu(t.ctx, t.conn, p.order.Dir, unchosen)
		return err
	}); err != nil {
		return deck.ChatMenu{}, err
	}
	return menu, nil
}

// Ping implements deck.ChatProcess.
func (p *chat) Ping(ctx context.Context) error {
	return p.onThread(ctx, func(t *thread) error { return t.call("thread/loaded/list", object{}, nil) })
}

// Wait implements deck.ChatProcess.
func (p *chat) Wait() error {
	<-p.over
	return cmp.Or(p.failure, p.Child.Wait())
}
