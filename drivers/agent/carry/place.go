package carry

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"deckd/drivers/safefile"
)

// Placer puts the files of an arrival into a store of JSON lines. It only ever adds files and appends
// records, because agents keep offsets into them.
type Placer struct {
	Arrival
	// Key names a record alike on every machine. It is empty for one that is no part of the conversation.
	Key func(line []byte) string
	// Move fits a record to the conversation's folder here.
	Move func(line []byte) []byte
	// Dir is that folder, and Folder the one that a record gives its conversation, if any.
	Dir    string
	Folder func(line []byte) string
}

// Placement says where a file of an arrival belongs.
type Placement struct{ Name, Path string }

type change struct {
	Placement
	known int // how many of its lines the file that is here already covers; 0 if there is none
}

// Place makes all changes or none. The conversation's own file comes last, so that it never lacks the others.
func (p Placer) Place(own Placement, others []Placement) (Status, error) {
	if last, _, err := p.survey(p.Path(own.Name), ""); err != nil || last == "" {
		return "", errors.New("it holds no conversation")
	}
	var changes []change
	for _, placement := range append(others, own) {
		known, needed, err := p.compare(placement)
		if err != nil {
			return "", err
		}
		if needed {
			changes = append(changes, change{placement, known})
		}
	}
	switch {
	case len(changes) == 0:
		return Unchanged, nil
	case !safefile.Exists(own.Path):
		return Added, p.apply(changes)
	case p.Open:
		return "", ErrOpen
	}
	return Updated, p.apply(changes)
}

func (p Placer) compare(file Placement) (known int, needed bool, err error) {
	if exists := safefile.Exists(file.Path); !exists || !isRecords(file.Name) {
		return 0, !exists, nil
	}
	ours, _, err := p.survey(file.Path, "")
	if err != nil {
		return 0, false, err
	}
	theirs, known, err := p.survey(p.Path(file.Name), ours)
	if err != nil || theirs == ours {
		return 0, false, err
	}
	if known > 0 && isCompressed(file.Path) {
		return 0, false, fmt.Errorf("the archive has newer turns, but %s is compressed; unpack it with `zstd -d --rm`, and import again", file.Path)
	}
	if known > 0 {
		return known, true, nil
	}
	if _, through, err := p.survey(file.Path, theirs); err != nil || through > 0 { // This machine is ahead.
		return 0, false, err
	}
	return 0, false, ErrDiverged
}

func isRecords(name string) bool { return strings.HasSuffix(name, ".jsonl") }

// survey returns a file's last key, and how many lines it has up to and with a sought one.
func (p Placer) survey(path, sought string) (last string, through int, err error) {
	count := 0
	err = Lines(path, func(line []byte) error {
		count++
		if key := p.Key(line); key != "" {
			if last = key; key == sought {
				through = count
			}
		}
		return nil
	})
	return last, through, err
}

func (p Placer) apply(changes []change) (err error) {
	var undo []func() error
	defer func() {
		for _, step := range slices.Backward(undo) {
			if err != nil {
				_ = step() // The first failure says more.
			}
		}
	}()
	for _, c := range changes {
		if c.known > 0 {
			info, err := os.Stat(c.Path)
			if err != nil {
				return err
			}
			undo = append(undo, func() error { return os.Truncate(c.Path, info.Size()) })
			if err := fill(c.Path, os.O_APPEND, p.records(c, !endsLine(c.Path, info.Size()))); err != nil {
				return err
			}
			continue
		}
		draft := filepath.Join(filepath.Dir(c.Path), ".deckd-"+rand.Text())
		for _, made := range slices.Backward(append([]string{draft}, safefile.MissingFolders(c.Path)...)) {
			undo = append(undo, func() error { return os.Remove(made) })
		}
		write := From(p.Path(c.Name))
		if isRecords(c.Name) {
			write = p.records(c, false)
		}
		if err := Create(draft, write); err != nil {
			return err
		}
		if err := os.Rename(draft, c.Path); err != nil {
			return err
		}
		undo = append(undo, func() error { return os.Remove(c.Path) })
	}
	return nil
}

func (p Placer) records(c change, torn bool) func(*bufio.Writer) error {
	return func(out *bufio.Writer) error {
		if torn {
			_ = out.WriteByte('\n') // A failure sticks.
		}
		count := 0
		return Lines(p.Path(c.Name), func(line []byte) error {
			if count++; count <= c.known {
				return nil
			}
			line, err := p.confine(p.Move(line))
			return errors.Join(err, WriteLine(out, line))
		})
	}
}

// confine keeps an archive from choosing the folder in which an agent works, and from which deckd serves media.
func (p Placer) confine(line []byte) ([]byte, error) {
	folder := p.Folder(line)
	if below, err := filepath.Rel(p.Dir, folder); folder == "" || err == nil && filepath.IsLocal(below) {
		return line, nil
	}
	if line = Mover(folder, p.Dir, `"cwd":`)(line); p.Folder(line) != p.Dir {
		return nil, fmt.Errorf("it would go on in %q instead of %q", folder, p.Dir)
	}
	return line, nil
}

func endsLine(path string, size int64) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var last [1]byte
	_, err = file.ReadAt(last[:], size-1)
	return err == nil && last[0] == '\n'
}
