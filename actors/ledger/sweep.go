package ledger

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"deckd/actors/deck"
)

const (
	maxReaders = 4 // each holds buffers, and one writer could not keep up with more
	// A commit waits for commitBytes, and readers wait while pendingBytes are not yet committed.
	commitBytes  = 1 << 20
	pendingBytes = 4 << 20
	bulkBytes    = 16 << 20
)

var unreadableTranscript = deck.Problem{
	Code: "unreadable_transcript", Warning: true,
	Message: "an agent's transcript or its folder could not be read, so usage and history may lack it",
	Fix:     "the log names it; make it readable, or move it away",
}

type job struct {
	deck.Transcript
	key      Key
	agent    string
	known    bool
	bookmark *Bookmark // if it is at hand
}

// sweep reads the transcripts of a round that have changed.
func (n *lane) sweep(ctx context.Context, r *round) error {
	jobs, listed, unlisted := n.list(ctx, r)
	unread, err := n.read(ctx, jobs)
	if r.everything {
		n.recent = map[Key]*Bookmark{}
	}
	if err = cmp.Or(ctx.Err(), err); err != nil || !r.everything {
		return err
	}
	if n.unreadable.Store(unlisted + unread); unlisted+unread == 0 {
		n.Problems.Clear(unreadableTranscript)
	}
	// What was read from a transcript stays when it goes; only its bookmark does not.
	gone := slices.DeleteFunc(slices.Collect(maps.Keys(n.stamps)), func(key Key) bool { return listed[key] })
	if len(gone) == 0 || unlisted > 0 {
		return nil
	}
	maps.DeleteFunc(n.stamps, func(key Key, _ int64) bool { return !listed[key] })
	return n.Store.Update(ctx, func(tx Tx) error { return tx.DropBookmarks(n.pass, gone) })
}

func (n *lane) list(ctx context.Context, r *round) (jobs []job, listed map[Key]bool, unreadable int64) {
	listed = map[Key]bool{}
	finder := func(agent string) func(deck.Transcript) {
		return func(t deck.Transcript) {
			key := keyOf(agent, t.Name)
			if stamp, known := n.stamps[key]; !listed[key] && (!known || stamp != t.Stamp) {
				jobs = append(jobs, job{t, key, agent, known, n.recent[key]})
			}
			listed[key] = true
		}
	}
	if r.everything {
		for agent, archive := range n.Archives {
			if count := archive.List(ctx, finder(agent)); count > 0 {
				unreadable += int64(count)
				n.Problems.Report(unreadableTranscript, "agent", agent, "error", "part of its store could not be listed")
			}
		}
		// A session that runs with another config folder keeps its transcript there.
		only(n.live.all()...)(r)
	}
	for _, p := range r.sessions {
		if archive := n.Archives[p.Agent]; archive != nil {
			archive.ListSession(ctx, p.Session, p.Seat, finder(p.Agent))
		}
	}
	// The largest go first, so that the readers finish together.
	slices.SortFunc(jobs, func(a, b job) int { return cmp.Compare(b.Size, a.Size) })
	return jobs, listed, unreadable
}

// read scans transcripts on several goroutines and commits on this one. It counts those that could not be read.
func (n *lane) read(ctx context.Context, jobs []job) (unread int64, err error) {
	if len(jobs) == 0 {
		return 0, nil
	}
	var total, unseen int64
	for _, job := range jobs {
		if total += job.Size; !job.known {
			unseen += job.Size
		}
	}
	n.done.Store(0)
	n.total.Store(total)
	n.running.Store(true)
	if unseen >= bulkBytes && n.Bulk != nil {
		defer n.Bulk(n.pass)()
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	found, room := make(chan *batch, 4096), semaphore.NewWeighted(pendingBytes)
	hand := func(b *batch) {
		if b.bytes += rowBytes; room.Acquire(ctx, b.bytes) == nil {
			select {
			case found <- b:
			case <-ctx.Done():
			}
		}
	}
	var taken, failed atomic.Int64
	var readers sync.WaitGroup
	for range min(len(jobs), runtime.NumCPU(), maxReaders) {
		readers.Go(func() {
			for i := taken.Add(1) - 1; i < int64(len(jobs)) && ctx.Err() == nil; i = taken.Add(1) - 1 {
				if !n.scan(ctx, jobs[i], hand, stop) {
					failed.Add(1)
				}
			}
		})
	}
	go func() { readers.Wait(); close(found) }()
	err = n.write(ctx, found, room)
	return failed.Load(), cmp.Or(err, context.Cause(ctx))
}

// scan reports whether it could read the transcript. One that has vanished counts as read.
func (n *lane) scan(ctx context.Context, job job, hand func(*batch), stop func(error)) (ok bool) {
	defer n.Problems.Contain("reading " + job.Name)
	scan := &deck.Scan{Transcript: job.Transcript, Pass: n.pass}
	if job.bookmark != nil {
		scan.Cursor, scan.Faults = job.bookmark.Cursor, job.bookmark.Faults
	} else if job.known {
		bookmark, err := n.Store.Bookmark(ctx, n.pass, job.key)
		if err != nil {
			stop(err)
			return false
		}
		scan.Cursor, scan.Faults = bookmark.Cursor, bookmark.Faults
	}
	sink := &sink{batch: new(batch), agent: job.agent, scan: scan, hand: hand, advance: func(bytes int64) {
		n.done.Add(bytes)
		n.work.Add(1)
	}}
	scan.Sink = sink
	err := n.Archives[job.agent].Read(ctx, scan)
	if err == nil {
		sink.bookmark = &Bookmark{job.key, scan.Stamp, scan.Cursor, scan.Faults}
	}
	hand(sink.batch)
	if ok = err == nil || errors.Is(err, fs.ErrNotExist) || ctx.Err() != nil; !ok {
		n.Problems.Report(unreadableTranscript, "transcript", job.Name, "error", err)
	}
	return ok
}

// write commits batches until the readers are done. The further it falls behind, the more it takes at once.
func (n *lane) write(ctx context.Context, found <-chan *batch, room *semaphore.Weighted) error {
	var batches []*batch
	var bookmarks []*Bookmark
	var bytes int64
	for open := true; open; {
		var b *batch
		if b, open = <-found; open {
			if batches, bytes = append(batches, b), bytes+b.bytes; b.bookmark != nil {
				bookmarks = append(bookmarks, b.bookmark)
			}
		}
		if len(batches) == 0 || open && (bytes < commitBytes || len(found) > 0 && bytes < pendingBytes*3/4) {
			continue
		}
		if err := n.commit(ctx, n.pass, batches, bookmarks); err != nil {
			return err
		}
		for _, bookmark := range bookmarks {
			n.stamps[bookmark.Transcript], n.recent[bookmark.Transcript] = bookmark.Stamp, bookmark
		}
		n.commits.Add(1)
		room.Release(bytes)
		batches, bookmarks, bytes = nil, nil, 0
	}
	return nil
}
