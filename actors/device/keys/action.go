package keys

import (
	"deckd/actors/deck"
	"deckd/actors/device/paint"
)

// Action is a role as a vendor's app lists it.
type Action struct {
	Role      deck.KeyRole
	Name, Tip string
}

// Actions lists what a person can place.
func Actions() []Action {
	return []Action{
		{deck.SessionKey, "Session", "One session. Press to pick it, and again to go to its terminal."},
		{deck.RequestKey, "Request", "What an agent asks. Place several side by side; press for the next request."},
		{deck.ApproveKey, "Approve", "Allows the request once, if all of it is on show."},
		{deck.DenyKey, "Deny", "Denies the request."},
		{deck.OptionKey, "Option", "One answer to a question. Place one for each."},
		{deck.StopKey, "Stop", "Ends the turn of the session that it names."},
		{deck.UsageKey, "Usage", "Today's cost and the limits of your plans. Press or turn for the next."},
	}
}

// Idle is what the action's key shows until the plugin runs.
func (a Action) Idle() paint.Canvas { return dimmed(a.Name, "").Draw() }
