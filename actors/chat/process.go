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
	MaxProcesses  = 16
	startTimeout  = 90 * time.Second
	reportTimeout = 10 * time.Second
)

// process is one run of a chat's agent.
type process struct {
	deck.ChatProcess
	folders []string    // as at its start
	duty    deck.Duty   // likewise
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
	if accessOf(p.duty, record) == deck.YoloAccess {
		record.YoloBy = cmp.Or(record.YoloBy, "task "+p.duty.Task)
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
	if guest := c.Guests[agent]; guest != nil {
		return guest, nil
	}
	return nil, deck.Errorf(deck.Invalid, "deckd cannot chat with %q; use %s", deck.Line(agent, deck.NameLimit), c.agents())
}

func (c *Chats) launch(record Record, env []string) (deck.Chatter, deck.ChatLaunch, error) {
	if len(env) == 0 {
		env = c.Env
	}
	launch := deck.ChatLaunch{Launch: deck.Launch{Dir: record.Dir, Session: record.Session, Env: deck.Inherit(env)}, ChatSettings: record.Settings, Served: record.Served}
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
	deck.Signal(p.stirred)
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
	if launch.Duty = c.duty(record.Session, v.firstDuty); launch.Duty.Role != "" {
		launch.Tools = c.Tools
		launch.Tools.Env = append(slices.Clip(c.Tools.Env), deck.RoleVariable+"="+string(launch.Duty.Role))
	}
	if launch.Duty.Access == deck.ReadAccess {
		confine(&launch)
	}
	p := &process{folders: record.Settings.Folders, duty: launch.Duty, stirred: make(chan struct{}, 1), gone: make(chan struct{})}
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
