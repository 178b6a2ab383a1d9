package deck

// Placements is a feed of the sessions' placements, as watch.Placements has it.
type Placements interface {
	Wake() <-chan struct{}
	Take() map[string]Placement
	Live() map[string]Placement
}
