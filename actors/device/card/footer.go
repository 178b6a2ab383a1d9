package card

import (
	"fmt"
	"image"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/actors/device/paint"
)

// boxColumns is the least width of a box of weather or usage, in characters.
const boxColumns = 13

// box is a figure between two lines of small print.
type box struct{ above, figure, below string }

func (s *sheet) footer(c deck.FeedContent) {
	line, small := s.font.Cell().Y, paint.Plain(max(1, s.font.Scale/2))
	// On the smallest screens the sessions come first. The weather never goes without its credit.
	if w := c.Weather; w != nil && (s.roomy || s.free.Dy() >= 6*line) && s.free.Dx() >= len(shortSource)*small.Cell().X {
		credit, scale := w.Credit, string(w.Degrees)
		if len(credit)*small.Cell().X > s.free.Dx() {
			credit = shortSource
		}
		s.row(s.bottom(small.Cell().Y), small, paint.Black, "", credit)
		if s.roomy {
			s.boxes(small, s.weatherBoxes(w))
		} else {
			now, day := w.Hours[0], w.Days[0]
			s.row(s.bottom(line), s.font, paint.Black, fmt.Sprintf("%s %s%s %s", now.At.In(s.zone).Format("15:04"), w.Degrees.Of(now.Celsius), scale, now.Words), span(day, w.Degrees))
		}
	}
	if usage := s.usageBoxes(c); len(usage) > 0 && s.roomy {
		s.boxes(small, usage)
	} else if len(usage) > 0 && s.free.Dy() >= 3*line {
		var second []string
		if len(usage) > 1 {
			second = []string{usage[1].above + " " + usage[1].figure}
		}
		s.row(s.bottom(line), s.font, paint.Black, usage[0].above+" "+usage[0].figure, second...)
	}
	if !s.roomy && s.free.Max.Y < s.Rect.Max.Y-line {
		s.Fill(s.bottom(1), paint.Black)
	}
}

const shortSource = "MET Norway CC BY"

func (s *sheet) boxes(small paint.Font, boxes []box) {
	area := s.bottom(s.font.Cell().Y + 2*small.Cell().Y + 2*s.gap)
	s.Fill(image.Rect(area.Min.X, area.Min.Y, area.Max.X, area.Min.Y+s.gap/2), paint.Black)
	count := max(1, area.Dx()/(boxColumns*s.font.Cell().X))
	width := area.Dx() / count
	for i, b := range boxes[:min(len(boxes), count)] {
		cell := image.Rect(0, 0, width-4*s.gap, 0).Add(area.Min).Add(image.Pt(i*width, s.gap*3/2))
		s.row(cell, small, paint.Black, b.above)
		s.row(cell.Add(image.Pt(0, small.Cell().Y)), s.font, paint.Black, b.figure)
		s.row(cell.Add(image.Pt(0, small.Cell().Y+s.font.Cell().Y)), small, paint.Black, b.below)
	}
}

func span(day deck.WeatherDay, degrees deck.Degrees) string {
	return degrees.Of(day.Low) + " to " + degrees.Of(day.High) + string(degrees)
}

func (s *sheet) weatherBoxes(w *deck.FeedWeather) []box {
	now := w.Hours[0]
	boxes := []box{{strings.TrimSpace(s.clock(now.At) + " " + w.Place), w.Degrees.Of(now.Celsius) + string(w.Degrees), now.Words}}
	for _, day := range w.Days {
		date, _ := time.Parse(time.DateOnly, day.Date) // It is our own.
		above := date.Format("Monday")
		if day.RainMM > 0 {
			above += fmt.Sprintf(", %.1f mm", day.RainMM)
		}
		boxes = append(boxes, box{above, span(day, w.Degrees), day.Words})
	}
	return boxes
}

func (s *sheet) usageBoxes(c deck.FeedContent) (boxes []box) {
	switch today := c.Today; {
	case today.USD != nil && today.Partial:
		boxes = []box{{"Today", fmt.Sprintf(">$%.2f", *today.USD), "some models have no price"}}
	case today.USD != nil:
		boxes = []box{{"Today", fmt.Sprintf("$%.2f", *today.USD), ""}}
	case today.Partial:
		boxes = []box{{"Today", "unpriced", ""}}
	}
	for _, limit := range c.Limits {
		b := box{above: strings.Join(strings.Fields(limit.Agent+" "+limit.Pool+" "+limit.Window), " "), figure: fmt.Sprintf("%d%%", limit.Percent)}
		if !limit.ResetsAt.IsZero() {
			b.below = "resets " + s.clock(limit.ResetsAt)
		}
		boxes = append(boxes, b)
	}
	return boxes
}
