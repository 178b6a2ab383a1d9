package deck

import (
	"context"
	"time"
)

// Sleep waits for a span, and reports false if ctx ends first.
func Sleep(ctx context.Context, span time.Duration) (slept bool) {
	select {
	case <-time.After(span):
		return true
	case <-ctx.Done():
		return false
	}
}
