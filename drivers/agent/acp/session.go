package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"deckd/actors/deck"
	"deckd/config/build"
	"deckd/drivers/agent/child"
	"deckd/drivers/watch"
)

const (
	commitPatience = 30 * time.Second
	loginRequired  = -32000
	// minOwnID tells an id that is unique from one that an agent counts up anew in each process.
	minOwnID = 16
)

// chat is the process of one chat.
type chat struct {
	*wire
	chatter   *Chatter
	dir       string
	env       []string
	greeting  sdk.InitializeResponse
	announced chan struct{} // the agent has listed its commands

	mu         sync.Mutex
	native     sdk.SessionId
	session    string // deckd's id; it is empty until the chat has begun
	transcript string
	thread     thread
	offer      offer
	facts      deck.Facts // as last reported
	turn       *turn      // nil between turns
}

func newChat(chatter *Chatter, order deck.Launch, sink deck.ChatSink, started *child.Child) *chat {
	c := &chat{wire: newWire(started), chatter: chatter, dir: order.Dir, env: order.Env, announced: make(chan struct{}, 1)}
	c.thread = thread{sink: sink, calls: map[sdk.ToolCallId]*toolCall{}}
	c.serve(c.update, c.request)
	return c
}

func (c *chat) greet(ctx context.Context) error {
	// With no files or terminals on offer, the agent uses its own, under its own guards.
	greeting, err := call[sdk.InitializeResponse](ctx, c.wire, sdk.AgentMethodInitialize, sdk.InitializeRequest{
		ProtocolVersion: sdk.ProtocolVersionNumber, ClientInfo: &sdk.Implementation{Name: "deckd", Version: build.Version},
	})
	c.mu.Lock()
	defer c.mu.Unlock()
	switch c.greeting = greeting; {
	case err != nil: // Without the command, whose words may hold a key.
		return fmt.Errorf("its command did not answer as an Agent Client Protocol agent: %w", c.worded(err))
	case greeting.ProtocolVersion != sdk.ProtocolVersionNumber:
		return fmt.Errorf("it speaks version %d of the Agent Client Protocol, and deckd version %d", greeting.ProtocolVersion, sdk.ProtocolVersionNumber)
	}
	return nil
}

// worded makes the agent's refusal a Conflict error.
func (c *chat) worded(err error) error {
	refusal, refused := errors.AsType[*sdk.RequestError](err)
	if !refused {
		return err
	}
	var more struct{ Details, Error string }
	_ = json.Unmarshal(refusal.Data, &more) // The protocol gives it no shape.
	why := refusal.Message
	if details := cmp.Or(more.Details, more.Error); details != "" {
		why += ": " + details
	}
	why = deck.Line(why, 4*deck.SummaryLimit)
	if refusal.Code == loginRequired || refusal.Code == http.StatusUnauthorized {
		return deck.Errorf(deck.Conflict, "%s needs a login (%s); start that agent in a terminal and log in there", c.chatter.Name, why)
	}
	return deck.Errorf(deck.Conflict, "%s says: %s", c.chatter.Name, why)
}

// enter makes, loads or resumes a session.
func (c *chat) enter(ctx context.Context, method string, native sdk.SessionId, folders []string) error {
	params := object{"cwd": c.dir, "mcpServers": []object{}}
	if native != "" {
		params["sessionId"] = native
	}
	if len(folders) > 0 && c.greeting.AgentCapabilities.SessionCapabilities.AdditionalDirectories != nil {
		params["additionalDirectories"] = folders
	}
	entered, err := call[entered](ctx, c.wire, method, params)
	if native = cmp.Or(native, entered.SessionID); err != nil {
		return c.worded(err)
	} else if native == "" {
		return errors.New("it gave the conversation no id")
	}
	c.chatter.Running.name(c.child, conversation{string(native), c.family()})
	c.mu.Lock()
	defer c.mu.Unlock()
	c.native = native
	c.offer.enter(entered)
	return nil
}

func (c *chat) create(ctx context.Context, folders []string) error {
	return c.enter(ctx, sdk.AgentMethodSessionNew, "", folders)
}

// Irreplaceable reports whether the conversation ends with this process.
func (c *chat) Irreplaceable() bool {
	can := c.greeting.AgentCapabilities
	return !can.LoadSession && can.SessionCapabilities.Resume == nil
}

func (c *chat) reopen(ctx context.Context, kept threadCopy, folders []string) (err error) {
	switch native := kept.native(); {
	case c.Irreplaceable():
		err = deck.Errorf(deck.Conflict, "%s cannot go back to a conversation once its process has ended; start another chat, or switch agent", c.chatter.Name)
	case c.greeting.AgentCapabilities.LoadSession:
		err = c.enter(ctx, sdk.AgentMethodSessionLoad, native, folders)
	default:
		err = c.enter(ctx, sdk.AgentMethodSessionResume, native, folders)
	}
	if deck.CodeOf(err) == deck.Conflict && kept.unused() { // An agent need not keep a conversation that had no prompt.
		return c.create(ctx, folders)
	}
	return err
}

func (c *chat) open(ctx context.Context, order deck.ChatLaunch) (err error) {
	session, settings := order.Session, order.ChatSettings
	settings.Folders = c.chatter.chosen(settings.Folders)
	if err := c.checkFolders(settings.Folders); err != nil {
		return err
	}
	if session != "" {
		err = c.reopen(ctx, c.chatter.copyOf(session), order.Folders)
	} else if err = c.create(ctx, order.Folders); err == nil {
		session = c.chooseID()
	}
	if err == nil {
		err = c.Apply(ctx, settings)
	}
	kept := c.chatter.copyOf(session)
	if err == nil {
		err = kept.create(c.native)
	}
	if err == nil {
		err = c.thread.sink.Begin(ctx, session)
	}
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.session = session
	c.thread.begin(ctx, kept, c.family() != "")
	can := deck.Offering(deck.CanAnswer, deck.CanStop, deck.CanSend, deck.CanKill)
	if len(c.offer.mode.options) > 0 {
		can += deck.Offering(deck.CanMode)
	}
	c.commit(deck.Event{Kind: deck.KindChat, Offer: can})
	c.report(deck.Event{Kind: deck.KindStart, Text: "in a chat"})
	c.tell(deck.Facts{})
	return nil
}

// chooseID takes the agent's own id where it can, so that the agent's archive and this chat are one conversation.
func (c *chat) chooseID() string {
	own := string(c.native)
	if _, live := c.chatter.Sessions.Live(own); len(own) < minOwnID || !deck.ValidID(own) || live || c.chatter.copyOf(own).exists() {
		return deck.NewID(time.Now())
	}
	return own
}

func (c *chat) checkFolders(folders []string) error {
	if len(folders) > 0 && c.greeting.AgentCapabilities.SessionCapabilities.AdditionalDirectories == nil {
		return deck.Errorf(deck.Conflict, "%s takes no folders besides the chat's own", c.chatter.Name)
	}
	return nil
}

func (c *chat) stamp(events ...deck.Event) []deck.Event {
	events = slices.Clone(events)
	for i := range events {
		events[i].Source, events[i].Seat, events[i].At = deck.FromLink, c.seat(), time.Now()
	}
	return events
}

// report is called under mu, which keeps the events in order.
func (c *chat) report(events ...deck.Event) { c.commit(c.stamp(events...)...) }

func (c *chat) commit(events ...deck.Event) {
	if c.session == "" || c.life.Err() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), commitPatience)
	defer cancel()
	if err := c.chatter.Sessions.ReportAll(ctx, watch.Report(c.chatter.Name, c.session, events...)); err != nil {
		c.end(fmt.Errorf("deckd could not record its steps: %w", err)) // Else its status would stay wrong.
		go c.Close()
	}
}

// tell reports the facts if they have changed.
func (c *chat) tell(news deck.Facts) {
	old := c.facts
	news.AutoTitle, news.AgentCost = cmp.Or(news.AutoTitle, old.AutoTitle), cmp.Or(news.AgentCost, old.AgentCost)
	news.ContextUsed, news.ContextWindow = cmp.Or(news.ContextUsed, old.ContextUsed), cmp.Or(news.ContextWindow, old.ContextWindow)
	news.Model, news.Effort, news.Mode = c.offer.model.current, c.offer.effort.current, c.offer.mode.current
	if info := c.greeting.AgentInfo; info != nil {
		news.Version = info.Version
	}
	if c.session != "" && news != old {
		c.facts = news
		c.report(deck.Event{Kind: deck.KindFacts, Facts: news})
	}
}
