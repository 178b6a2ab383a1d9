package screen

import (
	"strings"

	"github.com/mattn/go-runewidth"
)

const gap = 2

// Column describes one column of a table.
type Column struct {
	Header string
	// Min is the width to which a narrow terminal may clip the column; 0 keeps it whole.
	Min int
	// Drop orders the columns that give way when clipping is not enough, highest first; 0 never does.
	Drop int
	// Right aligns numbers.
	Right bool
	// KeepEnd clips the start of a text, as suits a path.
	KeepEnd bool
}

func (c Column) clip(text string, width int) string {
	if c.KeepEnd {
		return runewidth.TruncatePrefix(text, width, "…")
	}
	return runewidth.Truncate(text, width, "…")
}

// Table prints aligned rows. It fits them to a terminal, and leaves them whole in a pipe.
func (p *Printer) Table(columns []Column, rows [][]Styled) {
	header := make([]Styled, len(columns))
	for i, column := range columns {
		header[i] = Dim.Of(column.Header)
	}
	rows = append([][]Styled{header}, rows...)
	widths := make([]int, len(columns))
	for _, row := range rows {
		for i := range row {
			row[i].Text = Line(row[i].Text)
			widths[i] = max(widths[i], runewidth.StringWidth(row[i].Text))
		}
	}
	if p.Terminal() {
		fit(columns, widths, p.Width)
	}
	for _, row := range rows {
		pad := 0
		for i, column := range columns {
			if widths[i] == 0 {
				continue
			}
			cell := row[i]
			text := column.clip(cell.Text, widths[i])
			spare := widths[i] - runewidth.StringWidth(text)
			if column.Right {
				pad, spare = pad+spare, 0
			}
			if text != "" {
				_, _ = p.out.WriteString(strings.Repeat(" ", pad) + p.paint(cell.Style, text))
				pad = 0
			}
			pad += spare + gap
		}
		_ = p.out.WriteByte('\n')
	}
}

// fit narrows widths until they fit in room, as far as the columns allow. A dropped column gets 0.
func fit(columns []Column, widths []int, room int) {
	least := func(i int) int {
		if columns[i].Min == 0 {
			return widths[i]
		}
		return min(widths[i], columns[i].Min)
	}
	total := func(width func(int) int) int {
		sum := -gap
		for i := range widths {
			if widths[i] > 0 {
				sum += width(i) + gap
			}
		}
		return sum
	}
	highest := func(score func(int) int) (best int, found bool) {
		for i := range widths {
			if widths[i] > 0 && score(i) > 0 && (!found || score(i) > score(best)) {
				best, found = i, true
			}
		}
		return best, found
	}
	for total(least) > room {
		i, found := highest(func(i int) int { return columns[i].Drop })
		if !found {
			break
		}
		widths[i] = 0
	}
	for range total(func(i int) int { return widths[i] }) - room {
		i, found := highest(func(i int) int { return widths[i] - least(i) })
		if !found {
			break
		}
		widths[i]--
	}
}

// Field prints a labelled value, unless it is empty.
func (p *Printer) Field(label string, value Styled) {
	if value.Text = Line(value.Text); value.Text != "" {
		p.Printf("%s%s\n", Dim.Of(runewidth.FillRight(label, 11)+" "), value)
	}
}

// Fit clips one line of text to what is left of a terminal's line after used columns.
func (p *Printer) Fit(text string, used int) string {
	if !p.Terminal() {
		return Line(text)
	}
	return runewidth.Truncate(Line(text), max(p.Width-used, 20), "…")
}
