package deck

import "time"

// ScreenReader knows one agent's terminal interface.
type ScreenReader interface {
	// Read says what a screen shows. What it does not recognise, it leaves out.
	Read(screen Screen) Sight
	// Pastes cuts a prompt into the pastes that put it into the input box as if it had been typed.
	Pastes(prompt string) []string
	// Offer is what typing can do for the agent's sessions. With CanStop, Esc ends a turn.
	Offer() Offer
	// Modes are those that Shift-Tab may lead to.
	Modes() []Mode
}

// Sight is what has the keyboard in a terminal. With neither part, that is unknown and no key is safe.
type Sight struct {
	Input  *InputBox
	Dialog *Dialog
}

// InputBox is where an agent takes prompts.
type InputBox struct {
	Empty bool
	// Draft is the part of its text that shows, without placeholders and suggestions.
	Draft string
	// Folded means that it holds one paste, shown only by its size.
	Folded bool
	// Running means that a turn is under way.
	Running bool
	// Inserting means that Esc would only leave vim's insert mode.
	Inserting bool
	// Mode is the permission mode, if it shows.
	Mode string
	// Guard is how long after a paste Enter would only break the line.
	Guard time.Duration
}

// Dialog waits for a person in a terminal.
type Dialog struct {
	Title, Text string
	// Options are set only where Up, Down and Enter are known to choose among them. Their labels differ.
	Options  []Option
	Selected int
	// Danger says why to look twice.
	Danger string
	// InTurn means that it holds up a running turn, which Esc ends, and that no hook makes a request of it.
	InTurn bool
}

// The routes through a session's terminal.
var (
	TypedRoute = Route{Name: "keyboard"}
	// CommandRoute is for text that the agent may take as a command of its own, for which it reports no prompt.
	CommandRoute = Route{Name: "keyboard, as a command"}
)

// Typed reports whether the route leads through a terminal.
func (r Route) Typed() bool { return r == TypedRoute || r == CommandRoute }
