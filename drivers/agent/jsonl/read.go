package jsonl

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"github.com/djherbis/times"
	"github.com/klauspost/compress/zstd"

	"deckd/actors/deck"
	"deckd/drivers/watch"
)

// ErrUnknown is what a reader returns for a record of a type that it does not know. Any other error means a malformed one.
var ErrUnknown = errors.New("unknown record")

// sealBytes is how much of each end of what was read must still be there for a file to count as only appended to.
// It has to reach a record's own id, since the last few hundred bytes are the same on every line of a session.
const sealBytes = 1 << 10

type cursor[State any] struct {
	Offset int64  `json:"offset"`
	Size   int64  `json:"size"`
	Seal   uint32 `json:"seal"`
	Born   int64  `json:"born,omitempty"` // tells a file from one that was renamed over it
	State  State  `json:"state"`
}

// Read gives use each line after the scan's cursor. The state travels in the cursor as JSON, and starts
// afresh with a file that was rewritten. A line is valid only during the call, and has its longest strings cut short.
func Read[State any](ctx context.Context, scan *deck.Scan, use func(state *State, line []byte) error) error {
	file, info, err := watch.Open(scan.Name)
	if err != nil {
		return err
	}
	defer file.Close()
	scan.Stamp = stamp(info) // It may have grown since it was listed.
	var born int64
	if stamps, err := times.StatFile(file); err == nil && stamps.HasBirthTime() {
		scan.Created, born = stamps.BirthTime(), stamps.BirthTime().UnixNano()
	}
	var at cursor[State]
	faults := &scan.Faults
	if scan.Cursor != "" && (json.Unmarshal([]byte(scan.Cursor), &at) != nil || info.Size() <= at.Size || born != at.Born || seal(file, at.Offset) != at.Seal) {
		// A file that has not grown was only touched, or was changed in place: there is no telling which.
		if info.Size() < at.Size || seal(file, at.Offset) != at.Seal {
			faults.Rewritten++
		}
		at, *faults = cursor[State]{}, deck.Faults{Rewritten: faults.Rewritten}
	}
	var text io.Reader = io.NewSectionReader(file, at.Offset, info.Size()-at.Offset)
	advance := scan.Advance
	if strings.HasSuffix(scan.Name, compressed) {
		decoder, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true))
		if err != nil {
			return err
		}
		defer decoder.Close()
		defer scan.Advance(info.Size())
		at, *faults, text, advance = cursor[State]{}, deck.Faults{}, decoder, func(int64) {}
	}
	advance(at.Offset)

	lines := newLines(ctx, text, advance)
	defer lines.close()
	for lines.next() {
		at.Offset += lines.length
		if line := trim(lines.line); len(line) > 0 {
			err := use(&at.State, line)
			if count(scan, lines, err); err != nil && !errors.Is(err, ErrUnknown) {
				for _, record := range salvage(line) {
					_ = use(&at.State, record) // The line has counted as malformed.
				}
			}
		}
	}
	if lines.err != nil {
		return lines.err
	}
	at.Size, at.Seal, at.Born = info.Size(), seal(file, at.Offset), born
	saved, err := json.Marshal(at)
	scan.Cursor, faults.Torn = string(saved), 0
	// A last line without its newline may be whole, but is read again with what follows it.
	if last := trim(lines.line); len(last) > 0 && json.Valid(last) {
		_ = use(&at.State, last)
	} else if len(last) > 0 {
		faults.Torn = 1
	}
	return err
}

func trim(line []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))) }

func count(scan *deck.Scan, read *lines, err error) {
	if scan.Pass != deck.TextPass {
		return
	}
	switch faults := &scan.Faults; {
	case errors.Is(err, ErrUnknown):
		faults.Unknown++
	case err != nil:
		faults.Malformed++
	case read.length > watch.MaxLineBytes:
		faults.Oversized++
	case !utf8.Valid(read.line):
		faults.InvalidText++
	}
}

func seal(file *os.File, offset int64) (sum uint32) {
	var end [sealBytes]byte
	size := min(offset, sealBytes)
	for _, from := range []int64{0, offset - size} {
		n, _ := file.ReadAt(end[:size], from) // A short read gives another seal, as it should.
		sum = crc32.Update(sum, crc32.IEEETable, end[:n])
	}
	return sum
}
