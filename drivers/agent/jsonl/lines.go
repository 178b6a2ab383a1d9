package jsonl

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"unicode/utf8"

	"deckd/actors/deck"
)

const (
	bufferBytes = 256 << 10
	// maxString is what is kept of each string in a line that outgrows the buffer.
	maxString = deck.EntryLimit
	// maxKept bounds a line that is long even without its long strings. It is cut there, and so reads as malformed.
	maxKept = 16 << 20
)

// lines splits a file. A line of any length costs little memory, since its bulk is in strings, which are cut as they pass.
type lines struct {
	ctx      context.Context
	reader   *bufio.Reader
	advance  func(int64)
	unpaid   int64 // bytes that advance has yet to hear of
	squeezed squeezer

	line   []byte // after the last line: the rest of the file, which has no newline
	length int64  // of the line in the file
	err    error
}

var spareLines = sync.Pool{New: func() any { return &lines{reader: bufio.NewReaderSize(nil, bufferBytes)} }}

func newLines(ctx context.Context, from io.Reader, advance func(int64)) *lines {
	l := spareLines.Get().(*lines)
	l.reader.Reset(from)
	l.ctx, l.advance, l.unpaid, l.err = ctx, advance, 0, nil
	return l
}

func (l *lines) close() {
	l.advance(l.unpaid)
	l.reader.Reset(nil)
	l.ctx, l.advance = nil, nil
	spareLines.Put(l)
}

func (l *lines) next() bool {
	piece, err := l.reader.ReadSlice('\n')
	l.line, l.length = piece, int64(len(piece))
	if errors.Is(err, bufio.ErrBufferFull) {
		l.squeezed = squeezer{kept: slices.Grow(l.squeezed.kept[:0], 3*maxString)}
		for l.squeezed.add(piece); errors.Is(err, bufio.ErrBufferFull); l.squeezed.add(piece) {
			piece, err = l.reader.ReadSlice('\n')
			l.length += int64(len(piece))
		}
		l.line = l.squeezed.kept
	}
	if l.unpaid += l.length; l.unpaid > 4*bufferBytes && err == nil {
		l.advance(l.unpaid)
		l.unpaid, err = 0, l.ctx.Err()
	}
	if !errors.Is(err, io.EOF) {
		l.err = err
	}
	return err == nil
}

// squeezer copies JSON piece by piece, without the ends of its long strings.
type squeezer struct {
	kept     []byte
	inString bool
	start    int  // of the string's text in kept
	escaped  bool // the piece before ended in a backslash that escapes this one's first byte
}

func (s *squeezer) add(piece []byte) {
	for len(piece) > 0 && len(s.kept) < maxKept {
		text, rest, quoted := bytes.Cut(piece, []byte{'"'})
		slashes := len(text) - len(bytes.TrimRight(text, `\`))
		if s.escaped && slashes == len(text) {
			slashes++
		}
		s.escaped = s.inString && slashes%2 == 1
		if !s.inString {
			s.kept = append(s.kept, text...)
		} else {
			s.addText(text)
		}
		switch piece = rest; {
		case !quoted:
		case s.escaped:
			s.addText([]byte{'"'})
			s.escaped = false
		default:
			if s.inString && len(s.kept)-s.start == maxString {
				s.kept = append(s.kept[:s.start+wholeText(s.kept[s.start:])], "…"...)
			}
			s.kept = append(s.kept, '"')
			s.inString, s.start = !s.inString, len(s.kept)
		}
	}
}

func (s *squeezer) addText(text []byte) {
	s.kept = append(s.kept, text[:min(len(text), s.start+maxString-len(s.kept))]...)
}

// wholeText returns a length near that of text which splits no escape and no character.
func wholeText(text []byte) int {
	const longestEscape = len(`\u0000`)
	end := len(text) - 1
	if last := bytes.LastIndexByte(text[end-longestEscape:], '\\'); last >= 0 {
		// A run of backslashes starts with one that opens an escape.
		return len(bytes.TrimRight(text[:end-longestEscape+last], `\`))
	}
	for end > len(text)-utf8.UTFMax && !utf8.RuneStart(text[end]) {
		end--
	}
	return end
}
