package carry

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
)

const maxLineBytes = 256 << 20

// Lines gives use each line of a file, which may be compressed. A line is valid only during the call.
func Lines(path string, use func(line []byte) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var text io.Reader = file
	if isCompressed(path) {
		decoder, err := zstd.NewReader(file)
		if err != nil {
			return err
		}
		defer decoder.Close()
		text = decoder
	}
	lines := bufio.NewScanner(text)
	for lines.Buffer(make([]byte, 256<<10), maxLineBytes); lines.Scan(); {
		if err := use(lines.Bytes()); err != nil {
			return err
		}
	}
	return lines.Err()
}

func isCompressed(path string) bool { return strings.HasSuffix(path, ".zst") }

// Create makes a private file that does not exist yet, and its folder.
func Create(path string, write func(*bufio.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return fill(path, os.O_CREATE|os.O_EXCL, write)
}

// fill needs no check of single writes, since a failed one sticks until the flush.
func fill(path string, flags int, write func(*bufio.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|flags, 0o600)
	if err != nil {
		return err
	}
	out := bufio.NewWriterSize(file, 256<<10)
	if err = write(out); err == nil {
		err = out.Flush()
	}
	return errors.Join(err, file.Close())
}

// WriteLine adds a line.
func WriteLine(out *bufio.Writer, line []byte) error {
	_, _ = out.Write(line) // A failure sticks.
	return out.WriteByte('\n')
}

// From writes a file's bytes.
func From(path string) func(*bufio.Writer) error {
	return func(out *bufio.Writer) error {
		file, err := os.Open(path)
		if err != nil {
			return err
		}
		defer file.Close()
		_, err = out.ReadFrom(file)
		return err
	}
}

// Mover replaces one folder by another, also in the paths below it, in the JSON strings that follow one of the leads.
// Text that merely quotes such JSON has its quotes escaped, and so stays.
func Mover(from, to string, leads ...string) func(line []byte) []byte {
	var pairs []string
	for _, lead := range leads {
		for _, end := range []string{`"`, `/`, `\\`} {
			pairs = append(pairs, lead+opened(from)+end, lead+opened(to)+end)
		}
	}
	replacer := strings.NewReplacer(pairs...)
	sought := []byte(opened(from))
	return func(line []byte) []byte {
		if from == to || from == "" || !bytes.Contains(line, sought) {
			return line
		}
		return []byte(replacer.Replace(string(line)))
	}
}

// opened is a JSON string without its last quote.
func opened(text string) string {
	encoded, _ := Encode(text) // A string cannot fail.
	return string(encoded[:len(encoded)-1])
}

// Encode writes JSON as the agents do, which escape no HTML.
func Encode(value any) ([]byte, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(encoded.Bytes()), err
}
