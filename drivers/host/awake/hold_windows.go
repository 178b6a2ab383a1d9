package awake

import (
	"context"
	"fmt"
	"runtime"

	"golang.org/x/sys/windows"
)

// hold lasts until ctx ends. The request belongs to a thread, so it cannot outlive deckd.
func hold(ctx context.Context) error {
	const continuous, systemRequired = 0x80000000, 0x1
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	set := windows.NewLazySystemDLL("kernel32.dll").NewProc("SetThreadExecutionState")
	if before, _, err := set.Call(continuous | systemRequired); before == 0 {
		return fmt.Errorf("SetThreadExecutionState: %w", err)
	}
	<-ctx.Done()
	_, _, _ = set.Call(continuous) // It cannot fail where it has just worked.
	return nil
}
