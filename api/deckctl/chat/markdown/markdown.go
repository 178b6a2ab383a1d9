// Package markdown lays Markdown out for a terminal. HTML stays text, and every link shows where it leads.
package markdown

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	gfm "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"

	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/tui"
)

var gitHub = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithExtensions(extension.NewTableParser(), extension.NewStrikethroughParser(), extension.NewTaskListItemParser()))
})

// maxColumns bounds a table, since the parser fills every row up to the width of the first.
const maxColumns = 64

// parse takes a text with a wider table for plain CommonMark.
func parse(source []byte) ast.Node {
	for line := range bytes.Lines(source) {
		if len(bytes.Trim(line, "|-: \t\r\n>")) == 0 && bytes.Count(line, []byte("|")) > maxColumns+1 {
			return parser.New().Parse(source)
		}
	}
	return gitHub().Parse(source)
}

// leastWidth is the room below which quotes and lists stop indenting.
const leastWidth = 12

// document is a text that is being laid out.
type document struct {
	tui.Ruler
	source []byte
}

// Lines lays a text out.
func Lines(ruler tui.Ruler, text string, width int) []tui.Line {
	d := document{ruler, []byte(screen.Clean(text))}
	return d.children(parse(d.source), width, true)
}

// Settled returns how many bytes at the start of a growing text will look the same, whatever follows.
func Settled(text string) int {
	text = text[:strings.LastIndexByte(text, '\n')+1]
	root := parse([]byte(text))
	if root.ChildCount() < 2 {
		return 0
	}
	return strings.LastIndexByte(text[:max(root.LastChild().Pos(), 0)], '\n') + 1
}

func (d document) children(parent ast.Node, width int, spaced bool) (lines []tui.Line) {
	for node := range parent.Children() {
		more := d.block(node, width)
		if len(lines) == 0 {
			lines = more
			continue
		}
		if spaced && len(more) > 0 {
			lines = append(lines, nil)
		}
		lines = append(lines, more...)
	}
	return lines
}

func (d document) block(node ast.Node, width int) []tui.Line {
	switch node := node.(type) {
	case *ast.Paragraph:
		return d.wrapped(d.inline(node, screen.Plain), width)
	case *ast.Heading:
		if node.Level <= 2 {
			return d.wrapped(d.inline(node, screen.Bold+";"+tui.Underline), width)
		}
		return d.wrapped(d.inline(node, screen.Bold), width)
	case *ast.ThematicBreak:
		return []tui.Line{{screen.Dim.Of(strings.Repeat("─", min(width, 40)))}}
	case *ast.CodeBlock:
		language, _ := node.Language(d.source)
		return d.code(node.Value.Str(d.source), language, width)
	case *ast.HTMLBlock:
		return d.wrapped(verbatim(node.Value.Str(d.source), screen.Plain), width)
	case *ast.LinkReferenceDefinition:
		return d.Wrap(tui.Line{screen.Dim.Of("[" + node.Label.Value(d.source) + "]: " + node.Destination.Value(d.source))}, width)
	case *ast.Blockquote:
		return d.nested(node, screen.Dim.Of("▎ "), screen.Dim.Of("▎ "), width, true)
	case *ast.List:
		return d.list(node, width)
	case *gfm.Table:
		return d.table(node, width)
	}
	return d.children(node, width, true)
}

func (d document) nested(node ast.Node, first, rest screen.Styled, width int, spaced bool) []tui.Line {
	room := width - d.Measure(tui.Line{first})
	if room < leastWidth {
		return d.children(node, width, spaced)
	}
	lines := d.children(node, room, spaced)
	return tui.Hang(first, rest, tui.Sized(lines, max(len(lines), 1)))
}

func (d document) list(list *ast.List, width int) (lines []tui.Line) {
	number, digits := list.Start, len(strconv.Itoa(list.Start+list.ChildCount()-1))
	for item := range list.Children() {
		mark := "• "
		if list.IsOrdered() {
			mark = fmt.Sprintf("%*d. ", digits, number)
		}
		if status, isTask := extension.TaskStatusOf(item); isTask {
			mark += map[bool]string{true: "[ ] ", false: "[x] "}[status == extension.TaskStatusActive]
		}
		if number++; !list.IsTight && len(lines) > 0 {
			lines = append(lines, nil)
		}
		lines = append(lines, d.nested(item, tui.Plain(mark), tui.Spaces(utf8.RuneCountInString(mark)), width, !list.IsTight)...)
	}
	return lines
}

// code has no gutter, so that it can be copied from the screen.
func (d document) code(text, language string, width int) (lines []tui.Line) {
	for _, l := range verbatim(text, screen.Cyan) {
		if language == "diff" {
			l[0].Style = screen.DiffStyle(l[0].Text)
		}
		lines = append(lines, d.Fold(append(tui.Line{tui.Spaces(2)}, l...), width)...)
	}
	return lines
}

func verbatim(text string, style screen.Style) (lines []tui.Line) {
	for row := range strings.Lines(text) {
		lines = append(lines, tui.Line{style.Of(strings.TrimSuffix(row, "\n"))})
	}
	return lines
}

func (d document) wrapped(lines []tui.Line, width int) (rows []tui.Line) {
	for _, l := range lines {
		rows = append(rows, d.Wrap(l, width)...)
	}
	return rows
}

// inline returns a node's text. Every line break is kept, since agents mean theirs.
func (d document) inline(parent ast.Node, style screen.Style) []tui.Line {
	lines := []tui.Line{nil}
	write := func(style screen.Style, text string) {
		lines[len(lines)-1] = append(lines[len(lines)-1], style.Of(text))
	}
	var walk func(parent ast.Node, style screen.Style)
	link := func(node ast.Node, style screen.Style, target string) {
		walk(node, adding(style, tui.Underline))
		if last := lines[len(lines)-1]; len(last) == 0 || last[len(last)-1].Text != target {
			write(screen.Dim, " ("+target+")")
		}
	}
	walk = func(parent ast.Node, style screen.Style) {
		for node := range parent.Children() {
			switch node := node.(type) {
			case *ast.Text:
				if write(style, node.Value.Value(d.source)); node.SoftLineBreak() || node.HardLineBreak() {
					lines = append(lines, nil)
				}
			case *ast.CodeSpan:
				write(adding(style, screen.Cyan), node.Value.Value(d.source))
			case *ast.RawHTML:
				write(style, node.Value.Str(d.source))
			case *ast.AutoLink:
				write(adding(style, tui.Underline), node.Label.Value(d.source))
			case *ast.Link:
				link(node, style, node.Destination.Value(d.source))
			case *ast.Image:
				link(node, style, node.Destination.Value(d.source))
			case *ast.Emphasis:
				walk(node, adding(style, tui.Italic))
			case *ast.Strong:
				walk(node, adding(style, screen.Bold))
			case *gfm.Strikethrough:
				walk(node, adding(style, tui.Struck))
			default:
				walk(node, style)
			}
		}
	}
	walk(parent, style)
	return lines
}

func adding(style, more screen.Style) screen.Style {
	if slices.Contains(strings.Split(string(style), ";"), string(more)) {
		return style
	}
	return screen.Style(strings.TrimPrefix(string(style+";"+more), ";"))
}
