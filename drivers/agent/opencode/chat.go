package opencode

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/watch"
)

// chat is a server with the one session that it runs. It implements deck.ChatProcess.
type chat struct {
	*server
	chatter *chatter
	id      string
	feed    *feed
	// life ends with the stream of events, and ended closes once the process has.
	life  context.Context
	ended chan struct{}

	mu sync.Mutex
	// asked is what the person chose, and next what goes with each prompt: opencode keeps no choice from one to the next.
	asked, next deck.ChatSettings
}

func (c *chat) route(action string) string { return "/session/" + c.id + action }

func (c *chat) open(ctx context.Context, settings deck.ChatSettings, sink deck.ChatSink) error {
	defer context.AfterFunc(ctx, c.Close)()
	models, err := c.models(ctx)
	if err != nil {
		return err
	}
	c.asked, c.next = settings, settings
	// A conversation whose model has gone still opens, so that another can be chosen.
	if model, err := findModel(models, settings.Model); err != nil && c.id == "" {
		return err
	} else if err == nil && settings.Model != "" {
		c.next.Model = model
	}
	var session struct{ ID, Title, Directory string }
	if c.id == "" {
		err = c.call(ctx, http.MethodPost, "/session", struct{}{}, &session)
	} else if err = c.call(ctx, http.MethodGet, c.route(""), nil, &session); err == nil {
		err = c.recall(ctx)
	}
	if err != nil {
		return err
	}
	c.id, c.feed = session.ID, &feed{sink: sink, session: session.ID, dir: session.Directory, open: map[string]*openBlock{}}
	if err := c.subscribe(); err != nil {
		return err
	}
	if err := sink.Begin(ctx, c.id); err != nil {
		return err
	}
	// The plugin says nothing of a session before its first prompt.
	known := facts{Directory: session.Directory, Title: session.Title, Agent: c.next.Mode, Model: modelNamed(c.next.Model).Model, Variant: c.next.Effort}
	return c.report(ctx, deck.Event{Kind: deck.KindStart, Facts: known.told()})
}

func (c *chat) report(ctx context.Context, event deck.Event) error {
	event.Source, event.Seat = deck.FromLink, c.Seat
	event.Seat.PID = c.pid
	return c.chatter.links.Sessions.ReportAll(ctx, watch.Report(Name, c.id, event))
}

// recall leaves what nobody has chosen as the last prompt had it, as opencode's terminal does.
func (c *chat) recall(ctx context.Context) error {
	last, err := c.lastPrompt(ctx)
	if c.next.Model == "" {
		c.next.Model, c.next.Effort = last.Model.name(), cmp.Or(c.next.Effort, last.Model.Variant)
	}
	c.next.Mode = cmp.Or(c.next.Mode, last.Agent)
	return err
}

func (c *chat) lastPrompt(ctx context.Context) (last message, err error) {
	_, err = c.chatter.archive.conversation(ctx, c.id, func(stored *storedThread) error {
		return stored.backward(ctx, stored.end, func(m *message) (bool, error) {
			if m.Role == "user" {
				last = *m
			}
			return last.Role == "", nil
		})
	})
	return last, err
}

// subscribe returns once the server listens for events on the stream's behalf.
func (c *chat) subscribe() error {
	life, end := context.WithCancel(context.Background())
	stream, err := c.request(life, http.MethodGet, "/event", nil)
	if err != nil {
		end()
		return err
	}
	c.life = life
	c.chatter.links.drive(c)
	go func() {
		defer close(c.ended)
		defer c.chatter.links.release(c)
		defer c.Close() // Without its events, a server is of no use.
		defer end()
		defer stream.Close()
		defer c.chatter.links.Problems.Contain("the events of opencode's chat " + c.id)
		c.follow(stream)
	}()
	return nil
}

func (c *chat) follow(stream io.Reader) {
	bounded := &io.LimitedReader{R: stream}
	for lines := bufio.NewReader(bounded); ; {
		bounded.N = maxMessageBytes
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		if event, found := bytes.CutPrefix(line, []byte("data:")); found {
			c.feed.take(event)
		}
	}
}

// catchUp waits until the thread has an event, so that whoever sees a turn end has its blocks.
func (c *chat) catchUp(event string) {
	const patience = 5 * time.Second
	ctx, cancel := context.WithTimeout(c.life, patience)
	defer cancel()
	_ = c.feed.await(ctx, func() bool { return c.feed.heard >= event }) // They follow all the same.
}

// Send implements deck.ChatProcess.
func (c *chat) Send(ctx context.Context, message deck.Message) error {
	route, body, err := c.word(ctx, message)
	if _, worded := errors.AsType[*deck.Error](err); err != nil && !worded {
		return deck.Errorf(deck.Conflict, "%v", err) // Nothing was sent.
	} else if err != nil {
		return err
	}
	taken, ready := c.feed.expect(message.Steer)
	if !ready {
		return deck.Errorf(deck.Unavailable, "opencode is still busy")
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	defer context.AfterFunc(c.life, func() { fail(errors.New("opencode ended before it confirmed the message")) })()
	go func() { // A command replies only when its turn is over.
		if err := c.call(c.life, http.MethodPost, route, body, nil); err != nil {
			time.AfterFunc(time.Second, func() { fail(err) }) // An event may say better why.
		}
	}()
	return taken(ctx)
}

// word returns the call that takes a message.
func (c *chat) word(ctx context.Context, message deck.Message) (route string, body any, err error) {
	c.mu.Lock()
	next := c.next
	c.mu.Unlock()
	prompt := struct {
		Agent     string              `json:"agent,omitempty"`
		Model     any                 `json:"model,omitempty"`
		Variant   string              `json:"variant,omitempty"`
		Command   string              `json:"command,omitempty"`
		Arguments *string             `json:"arguments,omitempty"`
		Parts     []map[string]string `json:"parts,omitempty"`
	}{Agent: next.Mode, Variant: next.Effort}
	for _, path := range message.Images {
		image, err := os.ReadFile(path)
		if err != nil {
			return "", nil, err
		}
		mime := http.DetectContentType(image)
		prompt.Parts = append(prompt.Parts, map[string]string{
			"type": "file", "mime": mime, "filename": filepath.Base(path), "url": "data:" + mime + ";base64," + base64.StdEncoding.EncodeToString(image),
		})
	}
	command, arguments, err := c.commandIn(ctx, message)
	switch {
	case command == compact.Name:
		return c.compaction(ctx, next.Model)
	case command != "":
		if prompt.Command, prompt.Arguments = command, &arguments; next.Model != "" {
			prompt.Model = next.Model
		}
		return c.route("/command"), prompt, nil
	case strings.TrimSpace(message.Text) != "":
		prompt.Parts = slices.Insert(prompt.Parts, 0, map[string]string{"type": "text", "text": message.Text})
	}
	if next.Model != "" {
		prompt.Model = modelNamed(next.Model)
	}
	return c.route("/prompt_async"), prompt, err
}

// commandIn finds none in a text that only starts with a slash, as a path does.
func (c *chat) commandIn(ctx context.Context, message deck.Message) (name, arguments string, err error) {
	if name, arguments = message.Command(); name == "" {
		return "", "", nil
	}
	commands, err := c.commands(ctx)
	if err != nil || !slices.ContainsFunc(commands, func(command deck.SlashCommand) bool { return command.Name == name }) {
		return "", "", err
	}
	return name, arguments, nil
}

func (c *chat) compaction(ctx context.Context, model string) (route string, body any, err error) {
	last, err := c.lastPrompt(ctx)
	if err == nil && last.Role == "" {
		err = deck.Errorf(deck.Conflict, "there is nothing to compact yet")
	}
	if err == nil { // The plugin learns of a session from a change to it, which a compaction does not make. This one adds no rule.
		err = c.call(ctx, http.MethodPatch, c.route(""), map[string][]any{"permission": {}}, nil)
	}
	return c.route("/summarize"), modelNamed(cmp.Or(model, last.Model.name())), err
}

// Stop implements deck.ChatProcess.
func (c *chat) Stop(ctx context.Context) error {
	return c.chatter.links.ofProcess(c.pid).stop(ctx, c.id)
}

// Apply implements deck.ChatProcess.
func (c *chat) Apply(ctx context.Context, settings deck.ChatSettings) error {
	menu, err := c.menu(ctx)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	next := c.next
	if settings.Model != c.asked.Model {
		if next.Model, err = findModel(menu.Models, settings.Model); err != nil {
			return err
		}
	}
	if settings.Model != c.asked.Model || settings.Effort != c.asked.Effort {
		next.Effort = settings.Effort
	}
	if settings.Mode != c.asked.Mode && len(menu.Modes) > 0 {
		next.Mode = cmp.Or(settings.Mode, menu.Modes[0].Name)
	}
	c.asked, c.next = settings, next
	return c.report(ctx, deck.Event{Kind: deck.KindFacts, Facts: facts{Agent: next.Mode, Model: modelNamed(next.Model).Model, Variant: next.Effort}.told()})
}

// Menu implements deck.ChatProcess.
func (c *chat) Menu(ctx context.Context) (deck.ChatMenu, error) { return c.menu(ctx) }

// Ping implements deck.ChatProcess. A server keeps the keys that it began with, so one that needs a login is spent.
func (c *chat) Ping(ctx context.Context) error {
	if c.feed.needsLogin.Load() {
		return errors.New("it needs a login")
	}
	return c.call(ctx, http.MethodGet, "/global/health", nil, nil)
}

// Wait implements deck.ChatProcess.
func (c *chat) Wait() error {
	<-c.ended
	if l := c.chatter.links.ofProcess(c.pid); l != nil {
		select {
		case <-l.gone:
		case <-time.After(handover):
		}
	}
	return c.server.Wait()
}
