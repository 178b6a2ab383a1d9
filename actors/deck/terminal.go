package deck

import (
	"context"
	"time"
)

// InTerminal is the origin of a session that deckd started in a terminal of its own.
const InTerminal = "terminal"

// TerminalVariable holds, for the processes in one of deckd's terminals, that terminal's id.
const TerminalVariable = "DECKD_TERMINAL"

// CheckTitle says why a session cannot have a title, if it cannot.
func CheckTitle(title string) error {
	if len(title) > NameLimit {
		return Errorf(TooLarge, "the title is over %d bytes", NameLimit)
	}
	return nil
}

// PaneHost is a program that holds terminals.
type PaneHost string

// The hosts. NoPane, in an event, says that the session has left its pane.
const (
	OwnTmux     PaneHost = "deckd"
	UserTmux    PaneHost = "tmux"
	ITerm2      PaneHost = "iterm2"
	TerminalApp PaneHost = "terminal.app"
	WezTerm     PaneHost = "wezterm"
	Kitty       PaneHost = "kitty"
	Orca        PaneHost = "orca"
	NoPane      PaneHost = "none"
)

// Values lists every host.
func (PaneHost) Values() []PaneHost {
	return []PaneHost{OwnTmux, UserTmux, ITerm2, TerminalApp, WezTerm, Kitty, Orca, NoPane}
}

// Readable reports whether the host shows deckd a screen and takes its keys.
func (h PaneHost) Readable() bool { return h != "" && h != TerminalApp && h != NoPane }

// Pane is the terminal that shows a session. Only local sources name one.
type Pane struct {
	Host   PaneHost `json:"host"`
	Socket string   `json:"socket,omitempty" doc:"Where its host listens."`
	ID     string   `json:"id,omitempty" doc:"As its host names it; for tmux, a target."`
	TTY    string   `json:"tty,omitempty"`
	Reader int      `json:"reader,omitempty" doc:"In a pane that deckd has found: the agent's process, which must be reading it for any look or key."`
	// These two are set only where deckd started the session's agent, and not for one run by hand in deckd's shell.
	Terminal string `json:"terminal,omitempty" doc:"The id of deckd's terminal."`
	PID      int    `json:"pid,omitempty" doc:"The process that deckd started there."`
}

// Listed reports whether the pane is known from Orca's list of agents, and not from a process in it.
func (p Pane) Listed() bool { return p.Host == Orca && p.Reader == 0 }

// Screen is what a pane shows.
type Screen struct {
	Text     string `json:"text" doc:"A line for each row, after any scrollback that was asked for."`
	Styled   string `json:"styled,omitempty" doc:"The same with its colours, as SGR sequences."`
	Columns  int    `json:"columns"`
	Rows     int    `json:"rows"`
	CursorX  int    `json:"cursor_x"`
	CursorY  int    `json:"cursor_y" doc:"From 0, at the top of the last rows; -1, like cursor_x, where the host cannot tell."`
	Scrolled bool   `json:"scrolled,omitempty" doc:"A person is in the host's own mode, such as tmux's copy mode."`
	Title    string `json:"title,omitempty"`
}

// Key is a key that is pressed, by its name in tmux. A letter or digit is its own name.
type Key string

// The named keys.
const (
	Enter    Key = "Enter"
	Escape   Key = "Escape"
	Up       Key = "Up"
	Down     Key = "Down"
	ShiftTab Key = "BTab"
)

// Panes reads and types into the panes of a host. It checks nothing of what they show: see promise 5.
type Panes interface {
	Look(ctx context.Context, pane Pane, scrollback int) (Screen, error)
	// Paste enters text as a terminal does a paste.
	Paste(ctx context.Context, pane Pane, text string) error
	Press(ctx context.Context, pane Pane, keys ...Key) error
}

// Launch asks for an agent in a terminal.
type Launch struct {
	Terminal string // its id
	Dir      string
	// Session, if set, is the conversation to go on with. It may never have had a prompt, or be a stand-in.
	Session string
	Args    []string // the user's own
	// Again says that Args have been used before, so whatever acts once, such as a first prompt or --continue, must go.
	Again bool
	Env   []string // the agent's whole environment
}

// Launched says how to run it.
type Launched struct {
	// Session is the id that the agent will use. Where the arguments leave it to the agent, as --continue does,
	// it is empty, and a stand-in is shown until a session turns up in that process.
	Session string
	Command []string // its first word is looked for in the launch's PATH
	Env     []string // to add
}

// Launcher starts one agent.
type Launcher interface {
	// Prepare does all that comes before the terminal. An Error says what the user can do about it.
	Prepare(ctx context.Context, launch Launch) (Launched, error)
	// ResumeCommand is what a person would run, in the session's folder, to go on with it. It may be empty.
	ResumeCommand(session string) []string
}

// Terminal is a place where deckd runs an agent. It outlives deckd, /clear and, as a record, a crash of the machine.
type Terminal struct {
	ID       string    `json:"id"`
	Agent    string    `json:"agent"`
	Dir      string    `json:"dir"`
	Title    string    `json:"title,omitempty" doc:"The name that a person gave it."`
	Session  string    `json:"session" doc:"Its latest conversation."`
	Worktree string    `json:"worktree,omitempty" doc:"The branch of the worktree that was made for it."`
	OpenedAt time.Time `json:"opened_at"`
	Lost     string    `json:"lost,omitempty" doc:"Why its agent is gone, if it is; restore brings it back."`
	Attached bool      `json:"attached,omitempty" doc:"A terminal on this machine shows it."`
}

// Restored is the outcome of bringing one terminal back.
type Restored struct {
	Terminal
	Error string `json:"error,omitempty" doc:"Why it is still lost."`
}

// LaunchOptions are what a page can start.
type LaunchOptions struct {
	Agents  []string `json:"agents" doc:"Those on deckd's PATH."`
	Folders []string `json:"folders" doc:"Where sessions of this machine have run, the most recent first."`
	Problem string   `json:"problem,omitempty" doc:"Why nothing can be started, such as that tmux is missing."`
}

// TerminalSize is the one text message that a client of a live terminal sends or gets. Keys and output are binary messages.
type TerminalSize struct {
	Columns int  `json:"columns"`
	Rows    int  `json:"rows"`
	Typing  bool `json:"typing,omitempty" doc:"From deckd: this client's keys count, and so does its size."`
}
