package evidence

import (
	"cmp"
	"encoding/binary"
	"hash/crc32"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"deckd/actors/danger"
	"deckd/actors/deck"
)

// Horizon is how long after an episode's end commits count for it.
const Horizon = 14 * 24 * time.Hour

// Bounds on the size of a trace.
const (
	tracedFiles      = 8
	tracedLines      = 8
	tracedWholeLines = 48
)

// Trace is enough of an episode's edits to know them in a commit. It holds none of their text.
type Trace struct {
	Files []TracedFile `json:"files"`
	// From and To are the first edit and the episode's end, in Unix seconds.
	From  int64 `json:"from"`
	To    int64 `json:"to"`
	Turns []int `json:"turns"`
	// Worth is the weight of a commit of all of it.
	Worth float64    `json:"worth"`
	Fate  *deck.Clue `json:"fate,omitempty"`
	// Final means that it was followed past the horizon.
	Final bool `json:"final,omitempty"`
}

// TracedFile is the edits to one file. With no marks, only the agent's own commit can vouch for them.
type TracedFile struct {
	Path    string `json:"path"`
	Added   marks  `json:"added,omitempty"`
	Removed marks  `json:"removed,omitempty"`
	// Whole means that the file was written anew, so that Added may hold lines that it had before.
	Whole bool `json:"whole,omitempty"`
}

// marks are the checksums of lines, four bytes each.
type marks []byte

func (m marks) list() (list []uint32) {
	for chunk := range slices.Chunk(m[:len(m)/4*4], 4) {
		list = append(list, binary.BigEndian.Uint32(chunk))
	}
	return list
}

// markOf overlooks what formatters change. It is 0 for a line that says too little to be known again.
func markOf(line string) uint32 {
	const least = 4
	var buffer [256]byte
	text, worded := buffer[:0], false
	for i := 0; i < len(line) && len(text) < len(buffer); i++ {
		if c := line[i]; c > ' ' && c != ';' && c != ',' && c != '"' && c != '\'' {
			text, worded = append(text, c), worded || c > unicode.MaxASCII || unicode.IsLetter(rune(c)) || unicode.IsDigit(rune(c))
		}
	}
	if len(text) < least || !worded {
		return 0
	}
	return crc32.ChecksumIEEE(text)
}

// marksOf prefers long lines, as those are least likely to be anyone else's.
func marksOf(lines, opposite []string, most int) (m marks) {
	taken := map[uint32]bool{0: true}
	for _, line := range opposite {
		taken[markOf(line)] = true
	}
	lines = slices.Clone(lines)
	slices.SortStableFunc(lines, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, line := range lines {
		if mark := markOf(line); !taken[mark] && len(m) < 4*most && danger.Known(line) {
			m, taken[mark] = binary.BigEndian.AppendUint32(m, mark), true
		}
	}
	return m
}

func (q *inquiry) trace() *Trace {
	story := q.story
	t := &Trace{From: cmp.Or(q.editedAt, story.StartedAt).Unix(), To: story.EndedAt.Unix(), Worth: weightCommitted}
	if t.To = max(t.To, t.From); q.standing == gamed {
		t.Worth = 0
	} else if q.standing != sound && !q.committed.happened() && q.unchecked() {
		t.Worth = weightAdopted
	} else if q.standing == broken || q.standing == doubtful {
		t.Worth = weightCommitted / 4
	}
	files := q.changed(sourceFile, testFile)
	if len(files) == 0 {
		if files = q.changed(proseFile); q.asked.fix {
			t.Worth = min(t.Worth, weightCommitted/4)
		}
	}
	slices.SortStableFunc(files, func(a, b *file) int { return cmp.Compare(len(b.net), len(a.net)) })
	for _, f := range files {
		added, removed := f.lines()
		traced, most := TracedFile{Path: f.path, Whole: f.whole}, tracedLines
		if f.whole && f.shown == "" {
			most = tracedWholeLines
		}
		for strings.HasPrefix(traced.Path, "../") {
			traced.Path = traced.Path[len("../"):]
		}
		traced.Added, traced.Removed = marksOf(added, removed, most), marksOf(removed, added, tracedLines)
		if len(t.Files) < tracedFiles && path.Base(f.path) != unnamed && len(f.path) <= deck.PathLimit && (len(traced.Added)+len(traced.Removed) > 0 || f.committed) {
			t.Files, t.Turns = append(t.Files, traced), withTurn(t.Turns, f.turns...)
		}
	}
	if len(t.Files) == 0 {
		return nil
	}
	return t
}

// Settled reports whether following the edits again is pointless.
func (r *Reading) Settled(time.Time) bool { return r.Edits == nil || r.Edits.Final }
