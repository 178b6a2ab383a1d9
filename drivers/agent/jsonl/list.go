// Package jsonl reads the JSON that agents write. Of archives that are folders of JSON lines,
// it reads each byte once, in bounded memory, whatever state the files are in.
package jsonl

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"deckd/actors/deck"
)

const compressed = ".zst"

// maxDepth ends a loop of links, and is twice what any agent uses.
const maxDepth = 8

// List finds the .jsonl files, compressed ones too, under a folder, following links, and counts what it could not read. A missing folder is empty.
func List(ctx context.Context, dir string, found func(deck.Transcript)) (unreadable int) {
	return list(ctx, dir, 0, map[string]bool{}, found)
}

func list(ctx context.Context, dir string, depth int, followed map[string]bool, found func(deck.Transcript)) (unreadable int) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		unreadable++
	}
	for _, entry := range entries {
		path := dir + string(os.PathSeparator) + entry.Name()
		switch {
		case strings.HasSuffix(strings.TrimSuffix(path, compressed), ".jsonl") && !entry.IsDir():
			unreadable += Find(path, found)
		case depth == maxDepth || ctx.Err() != nil:
		case entry.IsDir(), entry.Type() == fs.ModeSymlink && leadsToNewFolder(path, followed):
			unreadable += list(ctx, path, depth+1, followed, found)
		}
	}
	return unreadable
}

func leadsToNewFolder(link string, followed map[string]bool) bool {
	target, err := filepath.EvalSymlinks(link)
	if err != nil || followed[target] {
		return false
	}
	followed[target] = true
	info, err := os.Stat(target)
	return err == nil && info.IsDir()
}

// Find finds one file, or counts it as unreadable. A missing one is neither.
func Find(path string, found func(deck.Transcript)) (unreadable int) {
	info, err := os.Stat(path)
	switch {
	case err == nil && info.Mode().IsRegular():
		found(deck.Transcript{Name: path, Size: info.Size(), Stamp: stamp(info)})
	case !errors.Is(err, fs.ErrNotExist):
		return 1
	}
	return 0
}

func stamp(info fs.FileInfo) int64 { return info.ModTime().UnixNano() + info.Size() }
