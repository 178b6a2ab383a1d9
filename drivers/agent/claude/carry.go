package claude

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/google/uuid"

	"deckd/config/paths"
	"deckd/drivers/agent/carry"
	"deckd/drivers/agent/jsonl"
)

// Carrier moves a transcript, with the folder of its subagents and long tool results. It implements carry.Carrier.
type Carrier struct{}

// Pack implements carry.Carrier.
func (Carrier) Pack(_ context.Context, session, stage string) (dir string, err error) {
	transcript := findTranscript(paths.Claude(), session)
	if transcript == "" {
		return "", carry.ErrUnwritten
	}
	if err := carry.Create(filepath.Join(stage, session+".jsonl"), carry.From(transcript)); err != nil {
		return "", err
	}
	project := filepath.Dir(transcript)
	err = fs.WalkDir(os.DirFS(project), session, func(name string, entry fs.DirEntry, err error) error {
		if os.IsNotExist(err) || err == nil && !entry.Type().IsRegular() {
			return nil
		} else if err != nil {
			return err
		}
		return carry.Create(filepath.Join(stage, name), carry.From(filepath.Join(project, name)))
	})
	return firstFolder(transcript), err
}

func firstFolder(transcript string) string {
	var record head
	_ = carry.Lines(transcript, func(line []byte) error { // What cannot be read names no folder.
		if jsonl.Decode(line, &record) == nil && record.Cwd != "" {
			return io.EOF
		}
		return nil
	})
	return record.Cwd
}

// Unpack implements carry.Carrier.
func (Carrier) Unpack(_ context.Context, arrival carry.Arrival) (landing carry.Landing, err error) {
	own := carry.Placement{Name: arrival.Session + ".jsonl", Path: findTranscript(paths.Claude(), arrival.Session)}
	// Any other id could name a folder that Claude takes instructions from, such as memory.
	if uuid.Validate(arrival.Session) != nil {
		return landing, carry.Stray(own.Name)
	}
	if landing.Dir = firstFolder(own.Path); landing.Dir == "" {
		if landing.Dir, err = arrival.Folder(); err != nil {
			return landing, err
		}
	}
	if own.Path == "" {
		own.Path = filepath.Join(paths.Claude(), "projects", projectFolder(landing.Dir), own.Name)
	}
	var others []carry.Placement
	for _, name := range arrival.Names {
		if strings.HasPrefix(name, arrival.Session+"/") {
			others = append(others, carry.Placement{Name: name, Path: filepath.Join(filepath.Dir(own.Path), filepath.FromSlash(name))})
		} else if name != own.Name {
			return landing, carry.Stray(name)
		}
	}
	placer := carry.Placer{
		Arrival: arrival, Dir: landing.Dir, Move: carry.Mover(arrival.From, landing.Dir, `"cwd":`, `"relocatedCwd":`),
		Key:    func(line []byte) string { return headOf(line).UUID },
		Folder: func(line []byte) string { return headOf(line).Cwd },
	}
	landing.Status, err = placer.Place(own, others)
	return landing, err
}

func headOf(line []byte) (record head) {
	_ = jsonl.Decode(line, &record) // A torn line has none.
	return record
}

// projectFolder names a project's folder as Claude does, which counts in UTF-16 and hashes a long name as Java would.
func projectFolder(dir string) string {
	const longest = 200
	var name []rune
	var hash int32
	for _, unit := range utf16.Encode([]rune(dir)) {
		if hash = 31*hash + int32(unit); unit >= '0' && unit <= '9' || unit|0x20 >= 'a' && unit|0x20 <= 'z' {
			name = append(name, rune(unit))
		} else {
			name = append(name, '-')
		}
	}
	if len(name) <= longest {
		return string(name)
	}
	return string(name[:longest]) + "-" + strconv.FormatInt(max(int64(hash), -int64(hash)), 36)
}
