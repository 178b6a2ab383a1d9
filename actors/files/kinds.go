package files

import (
	"bytes"
	"io"
	"slices"
	"strings"
)

// SVG can hold scripts, so whoever serves one must keep it from being opened as a page.
const SVG = "image/svg+xml"

// headBytes reaches past the XML declaration and comments with which editors open an SVG.
const headBytes = 1024

// mediaKind is a format that browsers play. The zero value is none.
type mediaKind struct {
	mime, extension string
	forAgents       bool
	// The file starts with one of these, where ? stands for any byte.
	starts []string
}

// kinds is tried in order. net/http's sniffer lacks QuickTime, M4A, FLAC, AVIF and bare MP3, and takes "BM" for an image.
var kinds = []mediaKind{
	{"image/png", ".png", true, []string{"\x89PNG\r\n\x1a\n"}},
	{"image/jpeg", ".jpg", true, []string{"\xff\xd8\xff"}},
	{"image/gif", ".gif", true, []string{"GIF87a", "GIF89a"}},
	{"image/webp", ".webp", true, []string{"RIFF????WEBP"}},
	{"image/avif", ".avif", false, []string{"????ftypavi"}},
	{"audio/mp4", ".m4a", false, []string{"????ftypM4A"}},
	{"video/quicktime", ".mov", false, []string{"????ftypqt"}},
	{"video/mp4", ".mp4", false, []string{"????ftypiso", "????ftypmp4", "????ftypavc", "????ftypM4V", "????ftypdash", "????ftypMSNV"}},
	{"video/webm", ".webm", false, []string{"\x1a\x45\xdf\xa3"}},
	{"audio/mpeg", ".mp3", false, []string{"ID3\x02", "ID3\x03", "ID3\x04", "\xff\xfb", "\xff\xfa", "\xff\xf3", "\xff\xf2", "\xff\xe3"}},
	{"audio/wav", ".wav", false, []string{"RIFF????WAVE"}},
	{"audio/ogg", ".ogg", false, []string{"OggS\x00"}},
	{"audio/flac", ".flac", false, []string{"fLaC"}},
}

var otherExtensions = []string{".jpeg", ".svg", ".m4v", ".oga", ".opus"}

func isMediaExtension(extension string) bool {
	same := func(other string) bool { return len(other) == len(extension) && strings.EqualFold(other, extension) }
	return slices.ContainsFunc(kinds, func(k mediaKind) bool { return same(k.extension) }) || slices.ContainsFunc(otherExtensions, same)
}

func sniff(file io.ReaderAt) mediaKind {
	head := make([]byte, headBytes)
	n, _ := file.ReadAt(head, 0) // What cannot be read is no media.
	return kindOf(head[:n])
}

func kindOf(head []byte) mediaKind {
	for _, kind := range kinds {
		if slices.ContainsFunc(kind.starts, func(start string) bool { return matches(head, start) }) {
			return kind
		}
	}
	if isSVG(head) {
		return mediaKind{mime: SVG, extension: ".svg"}
	}
	return mediaKind{}
}

func matches(head []byte, start string) bool {
	for i := range len(start) {
		if i >= len(head) || start[i] != '?' && start[i] != head[i] {
			return false
		}
	}
	return true
}

// isSVG looks at the first element, so that a page with a drawing in it is none.
func isSVG(head []byte) bool {
	for {
		head = bytes.TrimLeft(head, "\ufeff \t\r\n")
		end := ">"
		switch {
		case bytes.HasPrefix(head, []byte("<!--")):
			end = "-->"
		case !bytes.HasPrefix(head, []byte("<?")) && !bytes.HasPrefix(head, []byte("<!DOCTYPE svg")):
			return bytes.HasPrefix(head, []byte("<svg"))
		}
		_, head, _ = bytes.Cut(head, []byte(end))
	}
}
