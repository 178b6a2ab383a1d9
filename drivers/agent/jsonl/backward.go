package jsonl

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"deckd/actors/deck"
	"deckd/drivers/watch"
)

// MaxWholeLine is the longest line that Backward hands over. It holds a message's images.
const MaxWholeLine = 64 << 20

const backwardStep = 64 << 10

// ErrEnough is how a reader ends Backward early.
var ErrEnough = errors.New("read enough")

// BadCursor is the error for a page's cursor that does not fit its conversation.
func BadCursor() error {
	return deck.Errorf(deck.Invalid, "the cursor does not fit this conversation; read it again from its end")
}

// Backward gives use the lines that start before an offset, or all for offset 0, newest first and each with its own offset.
// An offset that is no line's is a BadCursor. A line is whole, valid only during the call, and may be torn.
// Any error from use but ErrEnough means a malformed line, whose whole records follow under the same offset.
func Backward(ctx context.Context, path string, before int64, use func(line []byte, offset int64) error) error {
	file, info, err := watch.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	end := info.Size()
	if strings.HasSuffix(path, compressed) {
		plain, err := os.CreateTemp("", "deckd-read-")
		if err != nil {
			return err
		}
		defer os.Remove(plain.Name())
		defer plain.Close()
		if end, err = inflate(plain, file); err != nil {
			return err
		}
		file = plain
	}
	if before != 0 {
		var last [1]byte
		if _, err := file.ReadAt(last[:], before-1); err != nil || last[0] != '\n' {
			return BadCursor()
		}
		end = before
	}
	err = splitBackward(ctx, file, end, func(line []byte, offset int64) error {
		if line = trim(line); len(line) == 0 {
			return nil
		}
		if err := use(line, offset); err == nil || errors.Is(err, ErrEnough) {
			return err
		}
		for _, record := range slices.Backward(salvage(line)) {
			if err := use(record, offset); errors.Is(err, ErrEnough) {
				return err
			}
		}
		return nil
	})
	if errors.Is(err, ErrEnough) {
		return nil
	}
	return err
}

func inflate(to io.Writer, from io.Reader) (int64, error) {
	decoder, err := zstd.NewReader(from, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true))
	if err != nil {
		return 0, err
	}
	defer decoder.Close()
	return io.Copy(to, decoder)
}

func splitBackward(ctx context.Context, file io.ReaderAt, end int64, use func(line []byte, offset int64) error) error {
	buffer := make([]byte, backwardStep)
	for from := end; from > 0; {
		if err := ctx.Err(); err != nil {
			return err
		}
		chunk := buffer[:min(from, backwardStep)]
		from -= int64(len(chunk))
		if _, err := file.ReadAt(chunk, from); err != nil {
			return err
		}
		for cut := len(chunk); cut >= 0; {
			if cut = bytes.LastIndexByte(chunk[:cut], '\n'); cut < 0 && from > 0 {
				break
			}
			start := from + int64(cut) + 1
			var line []byte
			switch {
			case end <= from+int64(len(chunk)):
				line = chunk[cut+1 : end-from]
			case end-start <= MaxWholeLine: // Read once more, so that nothing is copied as it grows.
				line = make([]byte, end-start)
				if _, err := file.ReadAt(line, start); err != nil {
					return err
				}
			}
			if err := use(line, start); err != nil {
				return err
			}
			end = start - 1
		}
	}
	return nil
}
