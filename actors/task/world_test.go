package task_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
	"deckd/actors/session"
	"deckd/actors/task"
)

const atLimit = "usage limit reached"

// turn is a message that an agent has taken.
type turn struct {
	agent, session, text string
	duty                 deck.Duty
}

// world is what outlives deckd. A task's work is a number, which is also its commit:
// the verify command passes from 2, and by default the reviewer approves from 3.
type world struct {
	dir       string
	fuse      atomic.Int64 // counts down the moments until the power fails
	forgetful atomic.Bool

	mu        sync.Mutex
	work      map[string]int
	turns     []turn
	opened    int
	wishes    []task.Wish
	lent      map[string]bool
	verifying int
	crowd     int // the most verify commands that ran at once
	// script, if set, may end a turn otherwise. An event without a kind never ends it.
	script func(turn) *deck.Event
	commit func() error
	// verified, if set, is called under mu as a verify command ends. changed is what such commands leave changed.
	verified func()
	changed  string
	noRemote error
	removing func(id string)
	sink     deck.ChatSink // of the last agent
}

func newWorld(dir string) *world {
	return &world{dir: dir, work: map[string]int{}, lent: map[string]bool{}}
}

func (w *world) with(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

func (w *world) play(script func(turn) *deck.Event) { w.with(func() { w.script = script }) }

func say(text string) *deck.Event { return &deck.Event{Kind: deck.KindReply, Text: text} }

func (w *world) turnsOf(role deck.DutyRole) (turns []turn, sessions []string) {
	w.with(func() {
		for _, t := range w.turns {
			if t.duty.Role == role {
				turns, sessions = append(turns, t), append(sessions, t.session)
			}
		}
	})
	return turns, slices.Compact(sessions)
}

func (w *world) answer(t turn) deck.Event {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.turns = append(w.turns, t)
	if w.script != nil {
		if ending := w.script(t); ending != nil {
			return *ending
		}
	}
	id := t.duty.Task
	switch {
	case t.duty.Role == deck.AsReviewer && w.work[id] >= 3:
		return *say("Sound.\n\nVERDICT: APPROVE")
	case t.duty.Role == deck.AsReviewer:
		return *say("The empty list is not handled.\nVERDICT: REJECT")
	case strings.Contains(t.text, "The empty list is not handled."):
		w.work[id] = max(w.work[id], 3)
	case strings.Contains(t.text, "1 test failed"):
		w.work[id] = max(w.work[id], 2)
	default:
		w.work[id] = max(w.work[id], 1)
	}
	return *say("Finished.\nVERDICT: APPROVE")
}

type chatter struct {
	deck.Chatter
	name     string
	world    *world
	sessions *session.Sessions
	disk     *disk
}

func (chatter) Read(context.Context, deck.Past, string, int) (deck.Thread, error) {
	return deck.Thread{}, nil
}

func (c chatter) Open(ctx context.Context, launch deck.ChatLaunch, sink deck.ChatSink) (deck.ChatProcess, error) {
	if c.disk.off.Load() {
		return nil, errOff
	}
	if launch.Model == "retired" {
		return nil, deck.Errorf(deck.Invalid, "there is no such model")
	}
	if launch.Session != "" && c.world.forgetful.Swap(false) {
		return nil, deck.Errorf(deck.Conflict, "its transcript is gone")
	}
	p := &process{chatter: c, session: launch.Session, duty: launch.Duty}
	if p.life, p.end = context.WithCancel(context.Background()); p.session == "" {
		c.world.with(func() { c.world.opened++; p.session = fmt.Sprint("s", c.world.opened) })
	}
	c.world.with(func() { c.world.sink = sink })
	err := sink.Begin(ctx, p.session)
	p.report(deck.Event{Kind: deck.KindStart})
	return p, err
}

type process struct {
	deck.ChatProcess
	chatter
	session string
	duty    deck.Duty
	life    context.Context
	end     func()
	turns   sync.WaitGroup
}

func (p *process) report(event deck.Event) {
	time.Sleep(time.Millisecond)
	event.Source, event.At = deck.FromLink, time.Now()
	_ = p.sessions.ReportAll(context.Background(), deck.Report{ID: deck.NewID(event.At), Agent: p.name, Session: p.session, Events: []deck.Event{event}})
}

func (p *process) Send(_ context.Context, message deck.Message) error {
	p.report(deck.Event{Kind: deck.KindPrompt, Text: message.Text})
	p.turns.Go(func() {
		select {
		case <-time.After(time.Second):
		case <-p.life.Done():
			return
		}
		if p.disk.off.Load() {
			return
		}
		if ending := p.world.answer(turn{p.name, p.session, message.Text, p.duty}); ending.Kind != "" {
			p.report(ending)
		}
	})
	return nil
}

func (p *process) Stop(context.Context) error {
	p.report(deck.Event{Kind: deck.KindInterrupt})
	return nil
}

func (*process) Menu(context.Context) (deck.ChatMenu, error)    { return deck.ChatMenu{}, nil }
func (*process) Apply(context.Context, deck.ChatSettings) error { return nil }
func (*process) Ping(context.Context) error                     { return nil }
func (p *process) Close()                                       { p.end() }

func (p *process) Wait() error {
	<-p.life.Done()
	p.turns.Wait()
	return nil
}

type places struct{ *world }

func (places) Inspect(_ context.Context, dir string) (string, string, error) { return dir, "main", nil }
func (places) CopyIgnored(context.Context, task.Place, []string) error       { return nil }
func (places) BeginRun(context.Context, task.Place, string) error            { return nil }

func (p places) CheckRemote(context.Context, string) error { return p.noRemote }

func (p places) EndRun(context.Context, task.Place, string) (changed string, _ error) {
	p.with(func() { changed = p.changed })
	return changed, nil
}

func (p places) Plan(_ context.Context, wish task.Wish) (task.Place, error) {
	p.with(func() { p.wishes = append(p.wishes, wish) })
	return task.Place{Repo: wish.Repo, Dir: filepath.Join(p.dir, wish.Task), Branch: "task-" + wish.Task, Base: wish.Base, BaseCommit: "0"}, nil
}

func (places) Make(_ context.Context, place task.Place) (bool, error) {
	return os.Mkdir(place.Dir, 0o700) == nil, nil
}

func (p places) Commit(ctx context.Context, place task.Place, _ string) (string, error) {
	var hook func() error
	if p.with(func() { hook = p.commit }); hook != nil {
		if err := hook(); err != nil {
			return "", err
		}
	}
	return p.Head(ctx, place)
}

func (p places) Head(_ context.Context, place task.Place) (commit string, _ error) {
	p.with(func() { commit = strconv.Itoa(p.work[filepath.Base(place.Dir)]) })
	return commit, nil
}

func (places) Diff(context.Context, task.Place, string, bool) (deck.TaskDiff, error) {
	return deck.TaskDiff{}, nil
}

func (p places) Lend(_ context.Context, _ task.Place, _, dir string) error {
	p.with(func() { p.lent[dir] = true })
	return os.MkdirAll(dir, 0o700)
}

func (p places) TakeBack(_ context.Context, _ task.Place, dir string) error {
	p.with(func() { delete(p.lent, dir) })
	return nil
}

func (p places) Remove(_ context.Context, place task.Place, discard bool) (deck.Remains, error) {
	time.Sleep(time.Second)
	if p.removing != nil {
		p.removing(filepath.Base(place.Dir))
	}
	return deck.Remains{Branch: !discard}, os.RemoveAll(place.Dir)
}

type runner struct{ *world }

func (r runner) Run(ctx context.Context, job task.Job) (deck.TaskCheck, error) {
	r.with(func() { r.verifying++; r.crowd = max(r.crowd, r.verifying) })
	defer r.with(func() { r.verifying-- })
	select {
	case <-time.After(2 * time.Second):
	case <-ctx.Done():
		return deck.TaskCheck{}, ctx.Err()
	}
	check := deck.TaskCheck{Command: job.Command, ExitCode: 1, Output: "1 test failed"}
	r.with(func() {
		if job.Command != "false" && r.work[job.Task] >= 2 {
			check = deck.TaskCheck{Command: job.Command, Passed: true}
		}
		if r.verified != nil {
			r.verified()
		}
	})
	return check, nil
}
