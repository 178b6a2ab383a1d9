package deck

// Focused says where a session has been brought to the front.
type Focused struct {
	Session string   `json:"session"`
	Host    PaneHost `json:"host" doc:"The outermost program that deckd could reach."`
	Opened  bool     `json:"opened,omitempty" doc:"No terminal showed it, so a tab was opened."`
	Note    string   `json:"note,omitempty" doc:"What is left to do by hand, such as raising the window."`
}
