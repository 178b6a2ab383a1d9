package deck

// Mode is one of an agent's permission modes.
type Mode struct {
	Name  string `json:"name" doc:"As a session's mode has it."`
	Label string `json:"label" doc:"What it does."`
}

// Modes are the modes of one session.
type Modes struct {
	Current string `json:"current" doc:"As its terminal shows it now, or else as its agent last said."`
	Modes   []Mode `json:"modes" doc:"Those that can be asked for. The agent's settings may rule one out, and then setMode is refused."`
}
