package screen

import (
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"
)

// Progress draws a bar for some bytes over the last one. It uses no escape sequence, so any terminal takes it.
func (p *Printer) Progress(work string, done, total int64) {
	const cells, megabyte = 24, 1e6
	share := min(float64(done)/float64(max(total, 1)), 1)
	filled := int(share * cells)
	line := fmt.Sprintf("%s %3d%% [%s%s] %.0f of %.0f MB", work, int(100*share),
		strings.Repeat("#", filled), strings.Repeat("-", cells-filled), float64(done)/megabyte, float64(total)/megabyte)
	line = runewidth.FillRight(runewidth.Truncate(line, p.Width-1, ""), p.drawn)
	p.drawn = len(line)
	p.redraw(line)
}

// ClearProgress takes the bar away.
func (p *Printer) ClearProgress() {
	if p.drawn > 0 {
		p.redraw(strings.Repeat(" ", p.drawn) + "\r")
		p.drawn = 0
	}
}

func (p *Printer) redraw(line string) {
	_, _ = p.out.WriteString("\r" + line)
	_ = p.Flush() // The error sticks, and the last flush reports it.
}
