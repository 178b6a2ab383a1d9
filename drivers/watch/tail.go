package watch

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"
)

const (
	// tailBytes is how much of a file's past a new Tail reads.
	tailBytes = 512 << 10
	// MaxLineBytes is the longest line that a Tail hands on; a longer one is skipped.
	MaxLineBytes = 16 << 20
	// stepBytes bounds one Read, so that one file cannot hold up the others.
	stepBytes = 4 << 20
)

// Tail reads the lines that are appended to a file, each byte once, starting a little before its end.
type Tail struct {
	Path string

	file     os.FileInfo
	offset   int64
	partial  []byte
	skipping bool // the line in progress has no known start, or is too long
}

// Read hands on each whole new line, and reports whether more is waiting.
// A file that was truncated or replaced is read as a new one.
func (t *Tail) Read(use func(line []byte)) (more bool, err error) {
	file, info, err := Open(t.Path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	if t.file == nil || !os.SameFile(t.file, info) || info.Size() < t.offset {
		t.offset = max(0, info.Size()-tailBytes)
		t.file, t.partial, t.skipping = info, nil, t.offset > 0
	}
	size := min(info.Size()-t.offset, stepBytes)
	reader := bufio.NewReaderSize(io.NewSectionReader(file, t.offset, size), int(min(size+1, 64<<10)))
	for {
		piece, err := reader.ReadSlice('\n')
		t.offset += int64(len(piece))
		if t.skipping = t.skipping || len(t.partial)+len(piece) > MaxLineBytes; t.skipping {
			t.partial = nil
		} else {
			t.partial = append(t.partial, piece...)
		}
		switch {
		case err == nil:
			if line := bytes.TrimSpace(t.partial); len(line) > 0 {
				use(line)
			}
			t.partial, t.skipping = nil, false
		case errors.Is(err, io.EOF):
			return t.offset < info.Size(), nil
		case !errors.Is(err, bufio.ErrBufferFull):
			return false, err
		}
	}
}
