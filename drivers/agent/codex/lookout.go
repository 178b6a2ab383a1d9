package codex

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
)

// lookForHome spaces the looks for Codex's folder. The user's home, above it, is too busy and too private to watch.
const lookForHome = 2 * time.Second

// lookout watches paths that Codex may not have made yet, each through its nearest folder that exists.
type lookout struct {
	*fsnotify.Watcher
	home home
	// again fires when it is time to aim anew, since the home itself was missing.
	again <-chan time.Time
}

func newLookout(home home) (*lookout, error) {
	files, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("watch Codex's folder: %w", err)
	}
	return &lookout{Watcher: files, home: home}, nil
}

// aim watches these paths and no others.
func (l *lookout) aim(paths ...string) error {
	l.again = nil
	watched := map[string]bool{}
	for _, path := range paths {
		nearest, err := l.watchNearest(path)
		if watched[nearest] = true; errors.Is(err, fs.ErrNotExist) {
			l.again = time.After(lookForHome)
		} else if err != nil && !errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("watch Codex's folder: %w", err)
		}
	}
	for _, path := range l.WatchList() {
		if !watched[path] {
			_ = l.Remove(path) // It may have gone with its file.
		}
	}
	return nil
}

func (l *lookout) watchNearest(path string) (nearest string, err error) {
	err = l.Add(path)
	if inside, _ := filepath.Rel(string(l.home), path); !errors.Is(err, fs.ErrNotExist) || inside == "." || !filepath.IsLocal(inside) {
		return path, err
	}
	nearest, err = l.watchNearest(filepath.Dir(path))
	if l.Add(path) == nil { // It came before its folder was watched.
		return path, nil
	}
	return nearest, err
}
