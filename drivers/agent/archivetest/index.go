// Package archivetest reads an archive as the ledger does, into memory, for the tests of drivers.
package archivetest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"deckd/actors/deck"
)

// Index is what scans have found. The zero value is empty.
type Index struct {
	Responses  map[string]deck.Response
	About      map[string]deck.About
	Unreadable int

	entries map[string][]deck.Entry
	created map[string]time.Time
	scans   map[place]*deck.Scan
	scan    *deck.Scan
}

type place struct {
	name string
	pass deck.Pass
}

// Sweep reads each transcript whose stamp has changed, and returns how many those were.
func (x *Index) Sweep(archive deck.Archive) (changed int, err error) {
	if x.scans == nil {
		x.Responses, x.About = map[string]deck.Response{}, map[string]deck.About{}
		x.entries, x.created, x.scans = map[string][]deck.Entry{}, map[string]time.Time{}, map[place]*deck.Scan{}
	}
	var listed []deck.Transcript
	x.Unreadable = archive.List(context.Background(), func(t deck.Transcript) { listed = append(listed, t) })
	// The newest first, so that no test passes only because a source was read before its copy.
	for _, transcript := range slices.Backward(listed) {
		if last := x.scans[place{transcript.Name, deck.TextPass}]; last != nil && last.Stamp == transcript.Stamp {
			continue
		}
		changed++
		for _, pass := range []deck.Pass{deck.UsagePass, deck.TextPass} {
			at := place{transcript.Name, pass}
			x.scan = cmp.Or(x.scans[at], &deck.Scan{Pass: pass, Sink: x})
			x.scan.Transcript, x.scans[at] = transcript, x.scan
			if err := archive.Read(context.Background(), x.scan); err != nil {
				return changed, err
			}
		}
	}
	return changed, nil
}

// Advance implements deck.Sink.
func (*Index) Advance(int64) {}

// Count implements deck.Sink.
func (x *Index) Count(r deck.Response) {
	if known, ok := x.created[r.Session]; !ok || x.scan.Created.Before(known) {
		x.created[r.Session] = x.scan.Created
	}
	old, ok := x.Responses[r.ID]
	if !ok || r.Sum() > old.Sum() || r.Sum() == old.Sum() && x.created[r.Session].Before(x.created[old.Session]) {
		x.Responses[r.ID] = r
	}
}

// Keep implements deck.Sink.
func (x *Index) Keep(session string, e deck.Entry) {
	kept := x.entries[session]
	switch i := slices.IndexFunc(kept, func(old deck.Entry) bool { return old.ID == e.ID && old.At.Equal(e.At) }); {
	case e.Text == "" && e.Tool == "":
	case i < 0:
		x.entries[session] = append(kept, e)
	case len(e.Text) > len(kept[i].Text):
		kept[i] = e
	}
}

// Describe implements deck.Sink.
func (x *Index) Describe(session string, now deck.About) {
	old := x.About[session]
	x.About[session] = deck.About{
		Cwd: cmp.Or(old.Cwd, now.Cwd), Branch: cmp.Or(now.Branch, old.Branch), Title: cmp.Or(now.Title, old.Title), AgentCost: cmp.Or(now.AgentCost, old.AgentCost),
	}
}

// Sums adds up the tokens under each key.
func (x *Index) Sums(key func(deck.Response) string) map[string]deck.Tokens {
	sums := map[string]deck.Tokens{}
	for _, r := range x.Responses {
		if s := sums[key(r)]; r.Sum() > 0 {
			sums[key(r)] = deck.Tokens{Input: s.Input + r.Input, Output: s.Output + r.Output, CacheWrite: s.CacheWrite + r.CacheWrite, CacheRead: s.CacheRead + r.CacheRead}
		}
	}
	return sums
}

// BySession is a key for Sums.
func BySession(r deck.Response) string { return r.Session }

// Story is a session's entries in order, a line for each. Those of subagents start with a bar.
func (x *Index) Story(session string) (lines []string) {
	for _, e := range slices.SortedStableFunc(slices.Values(x.entries[session]), func(a, b deck.Entry) int { return a.At.Compare(b.At) }) {
		line := fmt.Sprintf("%s: %s", cmp.Or(e.Tool, string(e.Role)), e.Text)
		if e.Subagent {
			line = "| " + line
		}
		lines = append(lines, line)
	}
	return lines
}

// Faults adds up those of all transcripts.
func (x *Index) Faults() (sum deck.Faults) {
	for at, scan := range x.scans {
		if f := scan.Faults; at.pass == deck.TextPass {
			sum = deck.Faults{
				Torn: sum.Torn + f.Torn, Malformed: sum.Malformed + f.Malformed, Unknown: sum.Unknown + f.Unknown,
				Oversized: sum.Oversized + f.Oversized, InvalidText: sum.InvalidText + f.InvalidText, Rewritten: sum.Rewritten + f.Rewritten,
			}
		}
	}
	return sum
}
