package files

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"deckd/actors/chat"
	"deckd/actors/deck"
)

const (
	// forReading does not wait at a named pipe.
	forReading = os.O_RDONLY | syscall.O_NONBLOCK
	// A block shows at most maxNamed of the files that it names, and costs at most maxLooks looks at the disk.
	maxNamed, maxLooks = 10, 64
)

var errOutside = errors.New("outside the folders")

// File is an open regular file.
type File struct {
	*os.File
	Size int64
	kind mediaKind
}

// Type is its MIME type, by its bytes.
func (f File) Type() string { return f.kind.mime }

func describe(file *os.File, err error) (File, error) {
	if err != nil {
		return File{}, err
	}
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return File{}, errors.Join(errors.New("it is not a file"), file.Close())
	}
	return File{file, info.Size(), sniff(file)}, nil
}

func (f *Files) folders(record chat.Record) []string {
	folders := append([]string{record.Dir, f.folder(record)}, record.Settings.Folders...)
	return slices.DeleteFunc(folders, func(folder string) bool { return !filepath.IsAbs(folder) })
}

// openWithin opens a path that lies in one of the folders, and that no link leads out of.
func openWithin(folders []string, path string) (File, error) {
	failure := errOutside
	for _, folder := range folders {
		name, inside := deck.Below(folder, path)
		if !inside { // An agent names its folder as the system reports it.
			if resolved, err := filepath.EvalSymlinks(folder); err == nil {
				name, inside = deck.Below(resolved, path)
			}
		}
		if !inside {
			continue
		}
		root, err := os.OpenRoot(folder)
		if err == nil {
			var file File
			file, err = describe(root.OpenFile(name, forReading, 0))
			if _ = root.Close(); err == nil {
				return file, nil
			}
		}
		// os.Root's refusal has no exported value, but it alone is no error of the system's.
		if _, bySystem := errors.AsType[syscall.Errno](err); bySystem || !errors.As(err, new(*os.PathError)) {
			failure = err
		}
	}
	return File{}, failure
}

// Open returns an image, video or sound from a conversation's folders or uploads. The caller closes it.
func (f *Files) Open(record chat.Record, path string) (File, error) {
	file, err := openWithin(f.folders(record), path)
	switch {
	case errors.Is(err, errOutside):
		return file, deck.Errorf(deck.Forbidden, "the file lies outside the conversation's folders")
	case errors.Is(err, fs.ErrNotExist):
		return file, deck.Errorf(deck.NotFound, "the file is gone")
	case err != nil:
		return file, deck.Errorf(deck.Forbidden, "the file cannot be read: %s", cause(err))
	case file.Type() == "":
		_ = file.Close()
		return File{}, deck.Errorf(deck.Forbidden, "the file is no image, video or sound")
	}
	return file, nil
}

// Dress gives a block's media files and types, and adds the media that a reply names.
func (f *Files) Dress(record chat.Record, block *deck.Block) {
	var dressed []deck.Media // The driver may still hold the block's own slice.
	add := func(media deck.Media) {
		if media.Path != "" && !slices.Contains(dressed, media) {
			dressed = append(dressed, media)
			f.shown.add(media.Path)
		}
	}
	for _, media := range block.Media {
		if media.Base64 != "" {
			media = f.unpack(record, media.Base64)
		} else if found, ok := f.find(record, media.Path); ok {
			media = found
		}
		add(media)
	}
	if block.Kind == deck.ReplyBlock {
		looks, most := 0, len(dressed)+maxNamed
		for spellings := range mentions(block.Text) {
			for _, name := range spellings {
				looks++
				if media, ok := f.find(record, name); ok {
					add(media)
					break
				}
			}
			if looks >= maxLooks || len(dressed) == most {
				break
			}
		}
	}
	block.Media = dressed
}

// find looks for a file as a person would who reads its name in the conversation.
func (f *Files) find(record chat.Record, name string) (deck.Media, bool) {
	folders := f.folders(record)
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		home, _ := os.UserHomeDir() // Without one the name is relative, and not found.
		name = filepath.Join(home, rest)
	}
	for _, folder := range folders {
		path, within := filepath.Clean(name), folders
		if !filepath.IsAbs(name) {
			if path = filepath.Join(folder, name); filepath.IsLocal(name) {
				within = []string{folder}
			}
		}
		if file, err := openWithin(within, path); err == nil {
			_ = file.Close()
			return deck.Media{Type: file.Type(), Path: path}, file.Type() != ""
		}
		if filepath.IsAbs(name) {
			break
		}
	}
	return deck.Media{}, false
}

// unpack names a file by its content, so that it is decoded once however often its page is read.
// What is no media, or finds no room, has no path.
func (f *Files) unpack(record chat.Record, encoded string) deck.Media {
	decoder := func() io.Reader { return base64.NewDecoder(base64.StdEncoding, strings.NewReader(encoded)) }
	head, _ := io.ReadAll(io.LimitReader(decoder(), headBytes)) // keep meets the same fault.
	kind := kindOf(head)
	if kind.mime == "" {
		return deck.Media{}
	}
	sum := sha256.Sum256([]byte(encoded))
	name := hex.EncodeToString(sum[:10]) + kind.extension
	path := filepath.Join(f.folder(record), name)
	if _, err := os.Lstat(path); err != nil && f.keep(record, name, int64(base64.StdEncoding.DecodedLen(len(encoded))), decoder()) != nil {
		return deck.Media{}
	}
	return deck.Media{Type: kind.mime, Path: path}
}
