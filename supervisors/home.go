package supervisors

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"deckd/config/paths"
)

// claimHome makes this process the home's only deckd. The lock goes with the process, however that ends.
func claimHome(ctx context.Context, home paths.Paths) (release func(), err error) {
	if err := makePrivate(home.State); err != nil {
		return nil, fmt.Errorf("cannot use %s: %w; set DECKD_HOME to a folder of your own", home.State, err)
	}
	// deckctl takes the lock for an instant to see whether deckd runs.
	ctx, cancel := context.WithTimeout(ctx, 200*time.Millisecond)
	defer cancel()
	lock := flock.New(home.Lock())
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		pid, _ := os.ReadFile(home.PIDFile()) // It only adds to the message.
		return nil, fmt.Errorf("another deckd (pid %s) is already running in %s; use it, stop it with `deckctl daemon stop`, or set another DECKD_HOME",
			strings.TrimSpace(string(pid)), home.State)
	} else if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w; set DECKD_HOME to a folder of your own on a local disk", home.Lock(), err)
	}
	if err := os.WriteFile(home.PIDFile(), []byte(strconv.Itoa(os.Getpid())+"\n"), 0o600); err != nil {
		return nil, errors.Join(err, lock.Unlock())
	}
	return func() {
		_ = os.Remove(home.PIDFile())
		_ = lock.Unlock()
	}, nil
}

// makePrivate closes the folder to other users, since whoever reaches the socket in it is trusted.
func makePrivate(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return errors.Unwrap(err)
	}
	info, err := os.Stat(dir)
	switch {
	case err != nil || runtime.GOOS == "windows" || info.Mode().Perm() == 0o700:
		return err
	case info.Mode()&fs.ModeSticky != 0:
		return errors.New("it is shared with other users")
	}
	return errors.Unwrap(os.Chmod(dir, 0o700)) //nolint:gosec // A folder needs its x bit.
}
