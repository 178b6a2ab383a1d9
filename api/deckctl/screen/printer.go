// Package screen writes to a terminal or a pipe, so that no text from elsewhere can steer the terminal.
package screen

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/mattn/go-runewidth"
	"golang.org/x/term"
)

// Style is a colour or weight.
type Style string

// The styles.
const (
	Plain  Style = ""
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
	Cyan   Style = "36"
)

// Styled is text that a Printer colours. It is the only way to get an escape sequence through one.
type Styled struct {
	Style Style
	Text  string
}

// Of styles text.
func (s Style) Of(text string) Styled { return Styled{s, text} }

// Printer buffers one output stream and cleans all that it is given.
// A failed write sticks, and Flush reports it.
type Printer struct {
	// Width is the terminal's, or 0 for a pipe or a file.
	Width  int
	Colour bool
	out    *bufio.Writer
	drawn  int // the width of the progress bar on the screen
}

// New prints to w as to a pipe.
func New(w io.Writer) *Printer { return &Printer{out: bufio.NewWriterSize(w, 32<<10)} }

// ForFile prints to a file, which may be a terminal.
func ForFile(file *os.File) *Printer {
	p := New(file)
	if fd := int(file.Fd()); term.IsTerminal(fd) {
		if p.Width, _, _ = term.GetSize(fd); p.Width <= 0 {
			p.Width = 80
		}
		p.Colour = os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && enableColour(file)
	}
	return p
}

// Terminal reports whether a person reads the output.
func (p *Printer) Terminal() bool { return p.Width > 0 }

// Flush writes what is buffered.
func (p *Printer) Flush() error { return p.out.Flush() }

// Write prints text of deckctl's own, such as help.
func (p *Printer) Write(text []byte) (int, error) {
	_, err := p.out.WriteString(Clean(string(text)))
	return len(text), err
}

// Document prints a file: cleaned for a terminal, and byte for byte for a pipe.
func (p *Printer) Document(file io.Reader) error {
	if !p.Terminal() {
		_, err := p.out.ReadFrom(file)
		return err
	}
	text, err := io.ReadAll(file)
	p.Printf("%s", string(text))
	return err
}

// Printf is like fmt.Printf. A Styled argument is coloured.
func (p *Printer) Printf(format string, args ...any) {
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case int, int64:
			safe[i] = arg
		case Styled:
			safe[i] = p.paint(arg.Style, Clean(arg.Text))
		default:
			safe[i] = Clean(fmt.Sprint(arg))
		}
	}
	fmt.Fprintf(p.out, format, safe...)
}

func (p *Printer) paint(style Style, text string) string {
	if !p.Colour || style == Plain || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Quote prints text in full behind a gutter, so that none of its lines can pass for one of deckctl's.
// A line that only the terminal's width breaks has a dotted one, since a break changes what a command does.
func (p *Printer) Quote(text string, styleOf func(line string) Style) {
	for line := range strings.SplitSeq(strings.TrimSuffix(Clean(text), "\n"), "\n") {
		style, gutter := Plain, "  │ "
		if styleOf != nil {
			style = styleOf(line)
		}
		for _, part := range wrap(line, p.Width-runewidth.StringWidth(gutter)) {
			p.Printf("%s%s\n", Dim.Of(gutter), style.Of(part))
			gutter = "  ┊ "
		}
	}
}

// Wrap fits prose, as one paragraph, to what is left of a terminal's line after indent columns.
func (p *Printer) Wrap(text string, indent int) string {
	return strings.Join(wrap(Line(text), p.Width-indent), "\n"+strings.Repeat(" ", indent))
}

// wrap breaks a line after a space where it can, and drops nothing. Without room it leaves the line whole.
func wrap(line string, room int) (parts []string) {
	if room < 2 {
		return []string{line}
	}
	line = strings.ReplaceAll(line, "\t", "    ")
	start, afterSpace, width := 0, 0, 0
	for at, r := range line {
		for width += runewidth.RuneWidth(r); width > room; width = runewidth.StringWidth(line[start:at]) + runewidth.RuneWidth(r) {
			end := at
			if afterSpace > start {
				end = afterSpace
			}
			parts, start = append(parts, line[start:end]), end
		}
		if r == ' ' {
			afterSpace = at + 1
		}
	}
	return append(parts, line[start:])
}

// JSON prints a value, indented for a terminal.
func (p *Printer) JSON(value any) error { return p.encode(value, p.Terminal()) }

// JSONLine prints a value on one line.
func (p *Printer) JSONLine(value any) error { return p.encode(value, false) }

// List prints a JSON array, which is never null.
func List[T any](p *Printer, items []T) error {
	if items == nil {
		items = []T{}
	}
	return p.JSON(items)
}

func (p *Printer) encode(value any, indent bool) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if indent {
		encoder.SetIndent("", "  ")
	}
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// The encoder lets DEL, C1 and bidi controls through. They can only be inside strings.
	for _, r := range encoded.String() {
		if steers(r) {
			fmt.Fprintf(p.out, `\u%04x`, r)
		} else {
			_, _ = p.out.WriteRune(r)
		}
	}
	return nil
}
