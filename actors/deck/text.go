package deck

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Limits in bytes on the text that deckd keeps.
const (
	NameLimit    = 128      // ids, titles, models, tools
	SummaryLimit = 160      // one line on the board
	PathLimit    = 4 << 10  // folders and files
	TextLimit    = 8 << 10  // prompts and replies
	DetailLimit  = 64 << 10 // commands, diffs and plans that await a decision
)

const ellipsis = "…"

// Clip keeps the start of text within limit bytes.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return head(text, limit-len(ellipsis)) + ellipsis
}

// ClipMiddle keeps both ends, since a reply's question tends to come last.
func ClipMiddle(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	half := (limit - len(ellipsis) - 2) / 2
	return head(text, half) + "\n" + ellipsis + "\n" + tail(text, half)
}

// Line returns the start of text as one line within limit bytes.
func Line(text string, limit int) string {
	return Clip(oneLine(Clip(strings.TrimSpace(text), 4*limit)), limit)
}

// LastLine returns the end of text as one line within limit bytes.
func LastLine(text string, limit int) string {
	line := oneLine(text)
	if len(line) <= limit {
		return line
	}
	return ellipsis + tail(line, limit-len(ellipsis))
}

// FolderName returns a path's last element. It takes both separators, since the path may come from another system.
func FolderName(path string) string {
	trimmed := strings.TrimRight(path, `/\`)
	if trimmed == "" {
		return path
	}
	return trimmed[strings.LastIndexAny(trimmed, `/\`)+1:]
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func head(text string, size int) string {
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}

func tail(text string, size int) string {
	from := len(text) - size
	for from < len(text) && !utf8.RuneStart(text[from]) {
		from++
	}
	return text[from:]
}

// Count puts a number before a noun whose plural takes an s.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}
