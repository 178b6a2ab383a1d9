//go:build linux

package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	random "math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
	"deckd/bench/lab"
	"deckd/bench/payload"
)

// route is how an agent reports.
type route int

const (
	claudeHook route = iota
	genericHook
	// unaskingHook is never held, so that some hook begins during every outage.
	unaskingHook
	genericAPI
)

// agent has one session after another. A process that only sleeps stands in for it, so that there is one to kill.
type agent struct {
	*rig
	route route
	dice  *random.Rand
	// victim is the present session, once deckd or the spool has heard of it.
	victim atomic.Pointer[conversation]
}

// conversation is one session of an agent.
type conversation struct {
	*agent
	*payload.Session
	process *lab.Process
	hook    atomic.Pointer[lab.Process]
	killed  atomic.Bool
}

func newAgent(r *rig, route route, n uint64) *agent {
	return &agent{rig: r, route: route, dice: random.New(random.NewPCG(r.seed, n+1))}
}

func (a *agent) live() {
	for a.load.Err() == nil {
		process, err := lab.Start(a.Command("/bin/sleep", "3600"))
		if err != nil {
			a.ledger.blame(errStuck, "start a stand-in: %v", err)
			return
		}
		c := &conversation{agent: a, Session: payload.NewSession(a.Work, a.ClaudeDir), process: process}
		for turns := 1 + a.dice.IntN(5); turns > 0 && a.load.Err() == nil && !c.killed.Load(); turns-- {
			a.working.RLock()
			c.turn(turns == 1)
			a.working.RUnlock()
		}
		a.victim.Store(nil)
		process.Kill()
		a.ledger.over(c.ID)
	}
}

// kill is kill -9 of the agent and of its hook.
func (c *conversation) kill() {
	c.killed.Store(true)
	c.process.Kill()
	if hook := c.hook.Load(); hook != nil {
		hook.Kill()
	}
}

// turn is a prompt, a call for which the agent may have to ask, and a reply. Each event has a mark by which the timeline shows it.
func (c *conversation) turn(last bool) {
	prompt, command, reply := "Fix "+rand.Text(), "make "+rand.Text(), "Fixed "+rand.Text()
	opening := c.Prompt(prompt)
	call := c.Shell(command)
	var named struct {
		ID string `json:"tool_use_id"`
	}
	_ = json.Unmarshal(call.Pre(), &named) // It was just encoded.

	c.report(mark{deck.KindPrompt, prompt}, opening, payload.Fields{"event": "prompt", "text": prompt})
	c.victim.Store(c)
	c.report(mark{deck.KindToolStart, named.ID}, call.Pre(), payload.Fields{"event": "tool", "call": named.ID, "tool": "shell", "command": command})
	if c.route <= genericHook && c.dice.IntN(2) == 0 {
		c.report(mark{deck.KindRequest, command}, call.Ask(), payload.Fields{"event": "permission", "call": named.ID, "tool": "shell", "command": command})
	}
	c.report(mark{deck.KindToolEnd, named.ID}, call.Post("ok"), payload.Fields{"event": "tool_end", "call": named.ID})
	c.report(mark{deck.KindReply, reply}, c.Stop(reply), payload.Fields{"event": "reply", "text": reply})
	if last {
		c.report(mark{}, c.End(), payload.Fields{"event": "end"})
	}
}

func (c *conversation) report(m mark, claude []byte, generic payload.Fields) {
	if c.killed.Load() || c.ctx.Err() != nil {
		return
	}
	generic["session"], generic["pid"], generic["cwd"] = c.ID, c.process.PID, c.Work
	body, _ := json.Marshal(generic) // Plain values cannot fail.
	switch c.route {
	case claudeHook:
		c.runHook(m, "claude", claude)
	case genericHook, unaskingHook:
		c.runHook(m, "generic", body)
	case genericAPI:
		skew := c.skew.Load()
		c.stamped.Store(skew)
		at := time.Now().Add(time.Duration(skew))
		id := deck.NewID(at)
		err := c.post(id, at, body)
		c.ledger.note(sent{session: c.ID, mark: m, acknowledged: err == nil})
		if err == nil && c.dice.IntN(8) == 0 { // as after an acknowledgement that got lost
			err = c.post(id, at, body)
		}
		if err != nil && c.ctx.Err() == nil {
			c.ledger.blame(errStuck, "%v", err)
		}
	}
	sleep(c.load, c.pace)
}

func (c *conversation) runHook(m mark, name string, body []byte) {
	command := c.Command("deckhook", name)
	command.Stdin, command.Env = bytes.NewReader(body), append(command.Env, "CLAUDE_PID="+strconv.Itoa(c.process.PID))
	bound := c.hookBound
	if m.kind == deck.KindRequest {
		bound += requestHold
	}
	began, disk := time.Now(), c.ledger.disk.Load()
	hook, err := lab.Start(command)
	if err != nil {
		c.ledger.blame(errBlocked, "start a hook: %v", err)
		return
	}
	if c.hook.Store(hook); c.killed.Load() {
		hook.Kill()
	}
	limited, cancel := context.WithTimeout(c.ctx, bound)
	defer cancel()
	defer context.AfterFunc(limited, hook.Kill)()
	result, _ := hook.Wait() // One that outlasts it is killed, which the result shows.
	exited := result.Code == 0
	c.ledger.note(sent{
		session: c.ID, mark: m, acknowledged: exited, printed: result.Stdout,
		hookBegan: began, hookTook: time.Since(began), noRoom: disk%2 == 1 || disk != c.ledger.disk.Load(),
	})
	switch {
	case c.ctx.Err() != nil, c.killed.Load() && result.Code < 0:
	case limited.Err() != nil && !exited:
		c.ledger.blame(errBlocked, "the hook of %v still ran after %s", m, bound)
	case !exited || result.Stderr != "" || result.Stdout != "" && m.kind != deck.KindRequest:
		c.ledger.blame(errBlocked, "the hook of %v: %s", m, result)
	}
}

// post sends a generic event under its id until deckd acknowledges it.
func (r *rig) post(id string, at time.Time, body []byte) error {
	return r.await(func() error { return r.postOnce(id, at, body) })
}

func (r *rig) postOnce(id string, at time.Time, body []byte) error {
	ctx, cancel := context.WithTimeout(r.ctx, time.Second) // A repeat then meets a deckd that is still at the first.
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://deckd/v1/hooks/generic", bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set(deck.EventIDHeader, id)
	request.Header.Set(deck.EventTimeHeader, strconv.FormatInt(at.UnixMicro(), 10))
	response, err := (&http.Transport{DisableKeepAlives: true, DialContext: r.dial}).RoundTrip(request)
	if err != nil {
		return fmt.Errorf("post an event: %w", err)
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	return lab.Unless(err == nil && response.StatusCode == http.StatusOK, "post an event: %s %s", response.Status, reply)
}

func (r *rig) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "unix", r.Paths.Socket())
}
