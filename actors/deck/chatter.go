package deck

import "context"

// Chatter drives one agent without a terminal. Its Errors say what the user can do.
type Chatter interface {
	// Read returns about limit blocks from the agent's own store: the newest, or those before a cursor of its own.
	// Its cost follows the page, not the conversation. One that has no store yet is empty.
	Read(ctx context.Context, past Past, before string, limit int) (Thread, error)
	// Open starts a process on a conversation. ctx bounds only the start.
	Open(ctx context.Context, launch ChatLaunch, sink ChatSink) (ChatProcess, error)
	// Menu asks the agent what it offers, with no model call, and leaves no session behind.
	Menu(ctx context.Context, launch ChatLaunch) (ChatMenu, error)
	// Fork copies the launch's conversation, through the end of the exchange that a user block opens, into a new one.
	Fork(ctx context.Context, launch ChatLaunch, block string) (session string, err error)
}

// Rereader is a Chatter that can go through a whole conversation in one pass.
type Rereader interface {
	// Reread gives the blocks of Read one by one, the newest first, while each returns true. A block's texts may share
	// the memory of a long record. It leaves out what a fork has inherited, if the agent's store tells that apart.
	Reread(ctx context.Context, past Past, each func(Block) bool) error
}

// Past says where a conversation is. Dir and Transcript are hints, and may be empty.
type Past struct{ Session, Dir, Transcript string }

// ChatLaunch asks for an agent's process. Its Session is empty for a new conversation, and it has no Terminal or Args.
type ChatLaunch struct {
	Launch
	ChatSettings
	// Instructions are added to the system prompt.
	Instructions string
	// Duty is set where deckd has started the chat. Its access holds unless a person has chosen a mode, and ReadAccess even then.
	Duty Duty
	// Served means that the conversation began for a duty, of which its agent may remember something.
	Served bool
	// Tools, if it has a command, is an MCP server named deckd, whose tools the agent may call unasked.
	Tools ToolServer
}

// ChatSink takes what a chat's process does. No method blocks for long.
type ChatSink interface {
	// Begin names the session. Open calls it once, before the process reports anything about that session.
	Begin(ctx context.Context, session string) error
	// Put adds a block, or replaces the one with its id. A prompt's user block has the id that Read will give it.
	Put(Block)
	// Append adds streamed text to an open block.
	Append(id, text string)
}

// ChatProcess is an agent that runs for one chat. It reports the session's events and requests as any
// driver does, with its process as the Seat, whether or not setup has connected the agent.
type ChatProcess interface {
	// Send starts a turn, or steers the running one. Its errors are those of Control.Send.
	Send(ctx context.Context, message Message) error
	// Stop ends the turn, its subagents and its requests.
	Stop(ctx context.Context) error
	// Apply changes the model, effort and mode, at the latest for the next turn. Other folders take a new process.
	Apply(ctx context.Context, settings ChatSettings) error
	Menu(ctx context.Context) (ChatMenu, error)
	// Ping returns once the process has answered something.
	Ping(ctx context.Context) error
	// Wait returns once the process has ended and all that it said is reported, with the reason.
	Wait() error
	// Close ends the process and all that it has started, also if it hangs.
	Close()
}
