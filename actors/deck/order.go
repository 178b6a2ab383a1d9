package deck

import (
	"cmp"
	"strings"
)

// CompareSessions is the order of the board on every surface.
func CompareSessions(a, b *Session) int {
	return cmp.Or(cmp.Or(a.SeatedAt, a.StartedAt).Compare(cmp.Or(b.SeatedAt, b.StartedAt)), strings.Compare(a.ID, b.ID))
}
