// Package chat shows any conversation as a thread, and drives agents that have no terminal.
package chat

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"deckd/actors/deck"
	"deckd/actors/health"
)

// Sessions is what chats need of the sessions.
type Sessions interface {
	Find(ctx context.Context, name string) (deck.SessionDetail, error)
	Live(id string) (deck.SessionDetail, bool)
	ReportAll(ctx context.Context, reports ...deck.Report) error
	Send(ctx context.Context, command deck.Command, name string, message deck.Message) (deck.Message, error)
}

// Record is what deckd keeps of a chat. The conversation itself is its agent's.
type Record struct {
	Session  string            `json:"session"`
	Agent    string            `json:"agent"`
	Dir      string            `json:"dir"`
	Settings deck.ChatSettings `json:"settings"`
	YoloBy   string            `json:"yolo_by,omitempty"`
	// Uploads is chosen before the agent has named a new conversation, and passes to its branches.
	Uploads string `json:"uploads,omitempty"`
	// Served means that it began for a duty.
	Served bool `json:"served,omitempty"`
}

// UploadsName names the conversation's folder of uploads.
func (r Record) UploadsName() string { return cmp.Or(r.Uploads, r.Session) }

// Store keeps records. A missing one is a deck.NotFound error.
type Store interface {
	Chat(ctx context.Context, session string) (Record, error)
	SaveChat(ctx context.Context, record Record) error
}

// Options wire chats to the rest of deckd.
type Options struct {
	Chatters map[string]deck.Chatter
	Guests   map[string]Guest
	Sessions Sessions
	Store    Store
	Problems *health.Problems
	Log      *slog.Logger
	// FindPast finds any conversation of this machine, with a folder that can be trusted.
	FindPast func(ctx context.Context, name string) (deck.Conversation, error)
	// Choices lists the installed agents, and the folders that a caller on TCP may name.
	Choices func(ctx context.Context) (deck.ChatOptions, error)
	// Env is for an agent whose caller sends none.
	Env []string
	// IdleAfter is how long a chat rests before its process ends.
	IdleAfter time.Duration

	// Dress, if set, finishes a block that is no longer open, as by giving its media files.
	Dress func(record Record, block *deck.Block)
	// MakeUploads, if set, returns the folder of a conversation's uploads, which its agent may then read.
	MakeUploads func(record Record) (string, error)
	// Instructions, if set, are added to the system prompt of each process.
	Instructions func(ctx context.Context, record Record) string
	// Duty, if set, says what deckd needs a session for at present.
	Duty func(session string) deck.Duty
	// Tools go to each process that has a duty.
	Tools deck.ToolServer
	// Inherit, if set, is told of a chat that was made from another conversation.
	Inherit func(ctx context.Context, from, to string) error
}

// Chats is safe for concurrent use.
type Chats struct {
	Options
	menus   menus
	repeats repeats

	mu            sync.Mutex
	conversations map[string]*conversation
	running       map[*process]struct{}
	stopping      bool
	work          sync.WaitGroup
}

// New returns Chats that run nothing.
func New(options Options) *Chats {
	return &Chats{Options: options, conversations: map[string]*conversation{}, running: map[*process]struct{}{}}
}

// conversation is in memory while it has a process, a follower or a command under way.
type conversation struct {
	id     string
	users  int           // under Chats.mu
	turn   chan struct{} // held while its process or record changes
	thread thread
	// firstDuty is for the process that opens the conversation, before anyone knows its id.
	firstDuty deck.Duty

	mu      sync.Mutex
	record  Record
	env     []string // from deckctl; it may hold secrets, so it is never stored
	process *process

	yoloHolds atomic.Int32
}

func newConversation(record Record) *conversation {
	return &conversation{id: record.Session, record: record, turn: make(chan struct{}, 1)}
}

func (v *conversation) state() (Record, *process) {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.record, v.process
}

func (v *conversation) lock(ctx context.Context) error {
	select {
	case v.turn <- struct{}{}:
		return nil
	case <-ctx.Done():
		return deck.Errorf(deck.Unavailable, "the chat's agent is starting or ending; try again")
	}
}

func (v *conversation) unlock() { <-v.turn }

// hold finds a conversation by any name, and keeps it in memory until drop.
func (c *Chats) hold(ctx context.Context, name string) (*conversation, error) {
	if v := c.holdKnown(name, nil); v != nil {
		return v, nil
	}
	record, err := c.find(ctx, name)
	if err != nil {
		return nil, err
	}
	return c.holdKnown(record.Session, newConversation(record)), nil
}

func (c *Chats) holdKnown(id string, otherwise *conversation) *conversation {
	c.mu.Lock()
	defer c.mu.Unlock()
	v := c.conversations[id]
	if v == nil {
		v = otherwise
	}
	if v != nil {
		v.users++
		c.conversations[id] = v
	}
	return v
}

func (c *Chats) drop(v *conversation) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if v.users--; v.users > 0 {
		return
	}
	v.thread.forget()
	if live, _ := c.Sessions.Live(v.id); live.Origin != deck.InChat { // A chat's environment serves its next process.
		delete(c.conversations, v.id)
	}
}

func (c *Chats) find(ctx context.Context, name string) (Record, error) {
	found, err := c.Sessions.Find(ctx, name)
	record := Record{Session: found.ID, Agent: found.Agent, Dir: found.Seat.Dir}
	if deck.CodeOf(err) == deck.NotFound || err == nil && found.State == deck.Ended && found.Origin != deck.InChat {
		var past deck.Conversation
		past, err = c.FindPast(ctx, name)
		record = Record{Session: past.ID, Agent: past.Agent, Dir: past.Cwd}
	}
	if err != nil {
		return record, err
	}
	stored, err := c.Store.Chat(ctx, record.Session)
	if deck.CodeOf(err) == deck.NotFound {
		return record, nil
	}
	stored.Settings.Yolo, stored.YoloBy = false, "" // Whoever held it may be gone, so it lasts only while the chat is in memory.
	return stored, err
}

// Record returns a conversation's agent, folder and settings.
func (c *Chats) Record(ctx context.Context, name string) (Record, error) {
	v, err := c.hold(ctx, name)
	if err != nil {
		return Record{}, err
	}
	defer c.drop(v)
	record, _ := v.state()
	return record, nil
}

// Get returns any conversation as a chat.
func (c *Chats) Get(ctx context.Context, name string) (deck.Chat, error) {
	record, err := c.Record(ctx, name)
	if err != nil {
		return deck.Chat{}, err
	}
	session, err := c.Sessions.Find(ctx, record.Session)
	if deck.CodeOf(err) == deck.NotFound || err == nil && session.ID != record.Session {
		var past deck.Conversation
		past, err = c.FindPast(ctx, record.Session)
		session = deck.SessionDetail{OpenRequests: []deck.Request{}, Messages: []deck.Message{}, Evidence: []deck.Evidence{}, Session: deck.Session{
			ID: past.ID, Agent: past.Agent, Origin: deck.Observed, State: deck.Ended, Cwd: past.Cwd, Project: deck.FolderName(past.Project), Title: past.Title,
			Branch: past.Branch, Can: []deck.Ability{}, StartedAt: past.StartedAt, Since: past.UpdatedAt, UpdatedAt: past.UpdatedAt,
		}}
	}
	session.Reply = "" // The thread has it.
	return deck.Chat{SessionDetail: session, Settings: record.Settings, NoFork: c.Guests[record.Agent] != nil}, err
}

// Stir takes the news that a session may have changed. It never blocks.
func (c *Chats) Stir(place deck.Placement) {
	c.mu.Lock()
	v := c.conversations[place.Session]
	if v != nil && v.users == 0 && place.Ended {
		delete(c.conversations, v.id)
	}
	c.mu.Unlock()
	if v == nil {
		return
	}
	v.thread.stir()
	if _, p := v.state(); p != nil {
		deck.Signal(p.stirred)
	}
}

// Restored takes up the chats among the sessions that a start has restored.
func (c *Chats) Restored(live []deck.Session) {
	for _, session := range live {
		if session.Origin == deck.InChat {
			c.endLater(session.ID, max(time.Until(session.UpdatedAt.Add(restingLife)), time.Minute))
		}
	}
}

// Serve gives the processes their lifetime.
func (c *Chats) Serve(ctx context.Context) error {
	<-ctx.Done()
	c.mu.Lock()
	c.stopping = true
	running := slices.Collect(maps.Keys(c.running))
	c.mu.Unlock()
	for _, p := range running {
		p.end(deck.DeckdStopped)
	}
	c.work.Wait()
	return nil
}

// Processes lists the running agents for the supervision tree.
func (c *Chats) Processes() (nodes []deck.Node) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(c.conversations)) {
		if _, p := c.conversations[id].state(); p != nil {
			nodes = append(nodes, deck.Node{Name: id, Kind: "service", State: "running"})
		}
	}
	return nodes
}
