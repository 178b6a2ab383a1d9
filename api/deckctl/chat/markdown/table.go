package markdown

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	gfm "github.com/yuin/goldmark/v2/extension/ast"

	"deckd/api/deckctl/screen"
	"deckd/api/deckctl/tui"
)

const (
	columnGap = " │ "
	gapWidth  = 3
	// leastColumn is the width below which a column that wraps is no longer legible.
	leastColumn = 14
)

// table is a grid whose widest columns wrap, or else a record for each row.
func (d document) table(table *gfm.Table, width int) []tui.Line {
	rows := [][]tui.Line{d.cells(table.FirstChild(), screen.Bold)}
	if body, found := table.LastChild().(*gfm.TableBody); found {
		for row := range body.Children() {
			rows = append(rows, tui.Sized(d.cells(row, screen.Plain), len(rows[0])))
		}
	}
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = min(max(widths[i], d.Measure(cell), 2), width)
		}
	}
	total := func() int {
		sum := gapWidth * (len(widths) - 1)
		for _, w := range widths {
			sum += w
		}
		return sum
	}
	for total() > width {
		widest := slices.Index(widths, slices.Max(widths))
		if widths[widest]--; widths[widest] < leastColumn || len(widths)*gapWidth > width {
			return d.records(rows, width)
		}
	}
	var alignments []gfm.Alignment
	for cell := range table.FirstChild().Children() {
		alignments = append(alignments, cell.(*gfm.TableCell).Alignment)
	}
	return d.grid(rows, widths, alignments)
}

func (d document) cells(row ast.Node, style screen.Style) (cells []tui.Line) {
	for cell := range row.Children() {
		cells = append(cells, slices.Concat(d.inline(cell, style)...))
	}
	return cells
}

func (d document) grid(rows [][]tui.Line, widths []int, alignments []gfm.Alignment) (lines []tui.Line) {
	dashes := make([]string, len(widths))
	for i, width := range widths {
		dashes[i] = strings.Repeat("─", width)
	}
	laid, wraps := make([][]tui.Line, len(rows)), false
	for i, row := range rows {
		laid[i] = d.gridRow(row, widths, alignments)
		wraps = wraps || len(laid[i]) > 1
	}
	for i, row := range laid {
		if i == 1 || i > 1 && wraps {
			lines = append(lines, tui.Line{screen.Dim.Of(strings.Join(dashes, "─┼─"))})
		}
		lines = append(lines, row...)
	}
	return lines
}

func (d document) gridRow(row []tui.Line, widths []int, alignments []gfm.Alignment) (lines []tui.Line) {
	used := 0
	for i, cell := range row {
		column := d.Wrap(cell, widths[i])
		for j, l := range column {
			spare := widths[i] - d.Measure(l)
			column[j] = append(tui.Line{tui.Spaces(map[gfm.Alignment]int{gfm.AlignRight: spare, gfm.AlignCenter: spare / 2}[alignments[i]])}, l...)
		}
		if i == 0 {
			lines, used = column, widths[0]
			continue
		}
		for len(lines) < len(column) { // The columns so far go on, empty.
			var empty tui.Line
			for _, width := range widths[:i] {
				empty = append(empty, screen.Dim.Of(columnGap), tui.Spaces(width))
			}
			lines = append(lines, empty[1:])
		}
		lines, used = d.Beside(lines, used, screen.Dim.Of(columnGap), column), used+gapWidth+widths[i]
	}
	return lines
}

func (d document) records(rows [][]tui.Line, width int) (lines []tui.Line) {
	if len(rows) == 1 {
		return d.wrapped(rows[0], width)
	}
	for _, row := range rows[1:] {
		if len(lines) > 0 {
			lines = append(lines, nil)
		}
		for i, cell := range row {
			field := d.Wrap(slices.Concat(rows[0][i], tui.Line{tui.Plain(": ")}, cell), width-2)
			lines = append(lines, tui.Hang(tui.Spaces(0), tui.Spaces(2), field)...)
		}
	}
	return lines
}
