//go:build !linux

package process

import "context"

// StartTicks returns the kernel's own mark of when a process began, or "" where there is none.
func StartTicks(int) string { return "" }

func awaitExit(ctx context.Context, pid int) bool { return pollExit(ctx, pid) }
