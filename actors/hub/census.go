package hub

// Links counts the workers by where their link is: here, on a peer, or down.
func (h *Hub) Links() map[string]int {
	counts := map[string]int{"here": 0, "peer": 0, "down": 0}
	for _, worker := range h.Machines()[1:] {
		switch m := h.machine(worker.ID); {
		case m.link != nil:
			counts["here"]++
		case m.Reachable:
			counts["peer"]++
		default:
			counts["down"]++
		}
	}
	return counts
}
