package deck

// Signal wakes whoever waits on a channel with room for one, and never blocks.
func Signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
