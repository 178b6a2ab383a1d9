// Package drain feeds the spool to deckd, in order, and removes what is committed.
package drain

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"deckd/actors/deck"
	"deckd/actors/health"
	"deckd/drivers/spool"
)

const (
	taken      = ".taken"
	batchHooks = 512
	batchBytes = 4 << 20
)

var (
	eventsLost = deck.Problem{
		Code: "events_lost", Warning: true,
		Message: "hook events may be lost: the spool or the disk was full, or a payload was over 16 MiB",
		Fix:     "keep deckd running (`deckctl setup` starts it at login); timelines show the gap",
	}
	tornRecord = deck.Problem{
		Code: "spool_torn", Warning: true,
		Message: "a record in the spool was cut short and was skipped",
		Fix:     "check that the disk is not full",
	}
)

// Drain watches the spool's folder.
type Drain struct {
	Dir      string
	Commit   func(context.Context, []deck.Hook) error
	Gap      func(ctx context.Context, at time.Time, text string) error
	Problems *health.Problems
	// Drained is called after each attempt to empty the spool.
	Drained func()
}

// Serve drains the spool now and whenever a hook writes to it.
func (d *Drain) Serve(ctx context.Context) error {
	defer d.Drained() // A spool that cannot be read must not keep deckd from serving.
	if err := os.MkdirAll(d.Dir, 0o700); err != nil {
		return err
	}
	if err := d.drain(ctx); err != nil {
		return err
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("watch the spool: %w", err)
	}
	defer watcher.Close()
	if err := watcher.Add(d.Dir); err != nil {
		return fmt.Errorf("watch the spool: %w", err)
	}
	for {
		if err := d.drain(ctx); err != nil {
			return err
		}
		select {
		case <-watcher.Events:
			if len(watcher.WatchList()) == 0 {
				return errors.New("the spool's folder was removed")
			}
		case err := <-watcher.Errors:
			return err
		case <-ctx.Done():
			return nil
		}
	}
}

func (d *Drain) drain(ctx context.Context) error {
	defer d.Drained()
	if err := d.take(ctx, spool.EventsFile, d.commitEvents); err != nil {
		return err
	}
	return d.take(ctx, spool.LostFile, d.reportLost)
}

// take moves a file out of the hooks' way, uses it and removes it.
// What a crash left goes first; its events count once, by their ids.
func (d *Drain) take(ctx context.Context, name string, use func(context.Context, *os.File) error) error {
	path := filepath.Join(d.Dir, name)
	if err := consume(ctx, path+taken, use); err != nil {
		return err
	}
	// An empty file is one that a hook has only just opened. Taking it would keep that hook chasing.
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		return ignoreMissing(err)
	}
	if err := os.Rename(path, path+taken); err != nil {
		return err
	}
	return consume(ctx, path+taken, use)
}

func consume(ctx context.Context, path string, use func(context.Context, *os.File) error) error {
	file, err := os.Open(path)
	if err != nil {
		return ignoreMissing(err)
	}
	for deadline := time.Now().Add(5 * time.Second); !spool.TryOwn(file) && err == nil; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			err = errors.New("a hook is stuck writing to the spool")
		}
	}
	if err == nil {
		err = use(ctx, file)
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Remove(path)
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (d *Drain) commitEvents(ctx context.Context, file *os.File) error {
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, 2*spool.MaxBytes)
	var batch []deck.Hook
	size := 0
	for lines.Scan() {
		if hook, ok := spool.Parse(lines.Bytes()); ok {
			batch, size = append(batch, hook), size+len(hook.Payload)
		} else if len(lines.Bytes()) > 0 {
			d.Problems.Report(tornRecord)
		}
		if len(batch) == batchHooks || size > batchBytes {
			if err := d.Commit(ctx, batch); err != nil {
				return err
			}
			batch, size = nil, 0
		}
	}
	return errors.Join(lines.Err(), d.Commit(ctx, batch))
}

func (d *Drain) reportLost(ctx context.Context, file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	d.Problems.Report(eventsLost, "events", info.Size())
	return d.Gap(ctx, info.ModTime(), fmt.Sprintf("%d event(s) on this machine may be lost: the spool or the disk was full, or a payload was too large", info.Size()))
}
