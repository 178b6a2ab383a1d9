package git

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"deckd/actors/deck"
)

// noMode is that of a file which is not there.
const noMode = "000000"

var statuses = map[byte]deck.ChangeStatus{'A': deck.FileAdded, 'D': deck.FileDeleted, 'R': deck.FileRenamed}

// readDiff takes the output of `git diff --raw --numstat --patch -z`, which lists the files in one order three times.
// It reports whether it has read to the end.
func readDiff(output *bufio.Reader, changes *deck.Changes) (whole bool) {
	field := func() string {
		text, _ := output.ReadString(0) // At the end it is empty, as between the lists and the patches.
		return strings.TrimSuffix(text, "\x00")
	}
	files := []deck.FileChange{}
	var patched []int // the file of each patch; one that changes its type has two
	record := field()
	for ; strings.HasPrefix(record, ":"); record = field() {
		letter := record[min(strings.LastIndexByte(record, ' ')+1, len(record)-1)] // A git that was killed leaves it cut short.
		file := deck.FileChange{Path: field(), Status: cmp.Or(statuses[letter], deck.FileModified)}
		if letter == 'R' {
			file.OldPath, file.Path = file.Path, field()
		}
		_, _ = fmt.Sscan(record[1:], &file.OldMode, &file.Mode) // git wrote it.
		file.OldMode, file.Mode = strings.TrimPrefix(file.OldMode, noMode), strings.TrimPrefix(file.Mode, noMode)
		if patched = append(patched, len(files)); letter == 'T' {
			patched = append(patched, len(files))
		}
		files = append(files, file)
	}
	for i := 0; record != "" && i < len(files); i, record = i+1, field() {
		added, rest, _ := strings.Cut(record, "\t")
		removed, path, _ := strings.Cut(rest, "\t")
		if path == "" {
			_, _ = field(), field() // The names of a rename.
		}
		files[i].Added, _ = strconv.Atoi(added) // A binary file has dashes.
		files[i].Removed, _ = strconv.Atoi(removed)
		files[i].Binary = added == "-"
	}
	changes.Files, changes.Omitted = slices.Clip(files[:min(len(files), maxFiles)]), max(0, len(files)-maxFiles)
	return readPatches(output, changes.Files, patched)
}

func readPatches(output *bufio.Reader, files []deck.FileChange, patched []int) (whole bool) {
	var patch []byte
	at, total, inHunks, lineStart := -1, 0, false, true
	finish := func() {
		if at >= 0 {
			// A line that was cut would pass for a whole one.
			files[at].Patch, patch = string(patch[:bytes.LastIndexByte(patch, '\n')+1]), patch[:0]
			files[at].Garbled = !utf8.ValidString(files[at].OldPath + files[at].Path + files[at].Patch)
		}
	}
	defer finish()
	for {
		piece, err := output.ReadSlice('\n')
		if lineStart && bytes.HasPrefix(piece, []byte("diff --git ")) && len(patched) > 0 {
			if patched[0] >= len(files) || total >= maxDiffBytes {
				for i := patched[0]; i < len(files); i++ {
					files[i].Clipped = files[i].Added+files[i].Removed > 0
				}
				return false
			}
			if patched[0] != at {
				finish()
			}
			at, patched, inHunks = patched[0], patched[1:], false
		}
		if inHunks = inHunks || at >= 0 && lineStart && bytes.HasPrefix(piece, []byte("@@ ")); inHunks {
			if files[at].Clipped = files[at].Clipped || len(patch)+len(piece) > maxPatchBytes; !files[at].Clipped {
				patch, total = append(patch, piece...), total+len(piece)
			}
		}
		if lineStart = err == nil; err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return true
		}
	}
}
