package files

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"deckd/actors/chat"
	"deckd/actors/deck"
)

func checkImage(kind mediaKind, size int64) error {
	switch {
	case !kind.forAgents:
		return deck.Errorf(deck.Invalid, "is no PNG, JPEG, GIF or WebP image; name its path in the text instead")
	case size > deck.MaxImageBytes:
		return deck.Errorf(deck.TooLarge, "is over the %.2f MiB that agents take as an image; make it smaller", float64(deck.MaxImageBytes)/(1<<20))
	}
	return nil
}

// TakeImages checks a message's images, and returns their paths. Only a local caller may name any but uploads.
// One from outside the conversation's folders is copied, so that every device can show it.
func (f *Files) TakeImages(record chat.Record, paths []string, local bool) ([]string, error) {
	taken := make([]string, len(paths))
	for i, path := range paths {
		var err error
		if taken[i], err = f.takeImage(record, path, local); err != nil {
			return nil, deck.Errorf(deck.CodeOf(err), "%s %v", deck.Line(filepath.Base(path), deck.NameLimit), err)
		}
	}
	return taken, nil
}

func (f *Files) takeImage(record chat.Record, path string, local bool) (string, error) {
	folders := []string{f.folder(record)}
	if local {
		folders = f.folders(record)
	}
	file, err := openWithin(folders, path)
	outside := errors.Is(err, errOutside)
	switch {
	case !filepath.IsAbs(path):
		return "", deck.Errorf(deck.Invalid, "needs an absolute path")
	case outside && !local:
		return "", deck.Errorf(deck.Forbidden, "is no upload of this conversation, and from here an image must be one")
	case outside:
		file, err = describe(os.OpenFile(path, forReading, 0))
	}
	if err != nil {
		return "", deck.Errorf(deck.NotFound, "cannot be read: %v", cause(err))
	}
	defer file.Close()
	if err := checkImage(file.kind, file.Size); err != nil || !outside {
		return filepath.Clean(path), err
	}
	name := storedName(path)
	if err := f.keep(record, name, file.Size, io.NewSectionReader(file, 0, file.Size)); err != nil {
		return "", deck.Errorf(deck.Conflict, "cannot be copied: %v", cause(err))
	}
	return filepath.Join(f.folder(record), name), nil
}
