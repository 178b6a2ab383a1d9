package card

import (
	"fmt"
	"image"
	"image/color"
	"time"

	"deckd/actors/critter"
	"deckd/actors/deck"
	"deckd/actors/device/paint"
)

// A screen with this many lines has room for critters and for boxes of weather and usage.
const roomyLines = 16

// A line this long has room for a time beside a name.
const timedColumns = 50

// sheet is a picture that fills from the top and from the bottom.
type sheet struct {
	paint.Canvas
	font  paint.Font
	gap   int
	free  image.Rectangle
	roomy bool
	zone  *time.Location
}

// Picture draws content in black and white, with its times in a zone.
func Picture(content deck.FeedContent, size Size, zone *time.Location) *image.Paletted {
	scale := max(1, min(size.X/400, size.Y/240), min(size.X/240, size.Y/400))
	s := &sheet{Canvas: paint.New(size.X, size.Y, paint.White), font: paint.Plain(scale), gap: 2 * scale, zone: zone}
	s.free, s.roomy = image.Rect(2*s.gap, 0, size.X-2*s.gap, size.Y-s.gap/2), size.Y/s.font.Cell().Y >= roomyLines
	s.headline(content)
	s.footer(content)
	s.cards(content)
	return ink(s.Canvas)
}

func (s *sheet) top(height int) image.Rectangle {
	s.free.Min.Y += height
	return image.Rect(s.free.Min.X, s.free.Min.Y-height, s.free.Max.X, s.free.Min.Y)
}

func (s *sheet) bottom(height int) image.Rectangle {
	s.free.Max.Y -= height
	return image.Rect(s.free.Min.X, s.free.Max.Y, s.free.Max.X, s.free.Max.Y+height)
}

func cut(text string, columns int) string {
	if len(text) <= columns {
		return text
	}
	return text[:max(columns-2, 0)] + ".."[:min(max(columns, 0), 2)]
}

// row writes one line, with the first of the endings that leaves room for some of the text at its right edge.
func (s *sheet) row(area image.Rectangle, font paint.Font, colour color.RGBA, text string, endings ...string) {
	const leastText = 14
	text, columns := paint.Spell(text), area.Dx()/font.Cell().X
	for _, ending := range endings {
		if ending = paint.Spell(ending); len(ending)+1+min(len(text), leastText) <= columns {
			s.Line(image.Pt(area.Max.X-len(ending)*font.Cell().X, area.Min.Y), font, colour, ending)
			columns -= len(ending) + 1
			break
		}
	}
	s.Line(area.Min, font, colour, cut(text, columns))
}

// clock names the day too, since the picture may still stand tomorrow.
func (s *sheet) clock(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.In(s.zone).Format("Mon 15:04")
}

func (s *sheet) headline(c deck.FeedContent) {
	text, colour, font := "All quiet", paint.Black, paint.Plain(s.font.Scale+1)
	switch {
	case c.Sample:
		text = "Test picture"
	case c.NeedYou == 1:
		text = "1 needs you"
	case c.NeedYou > 1:
		text = fmt.Sprintf("%d need you", c.NeedYou)
	case c.Working > 0:
		text = fmt.Sprintf("%d working", c.Working)
	}
	if len(text)*font.Cell().X > s.free.Dx() || s.Rect.Dy() < 120 {
		font = s.font
	}
	band := s.top(font.Cell().Y + s.gap)
	if s.Fill(image.Rect(0, band.Max.Y-s.gap/2, s.Rect.Max.X, band.Max.Y), paint.Black); c.NeedYou > 0 {
		s.Fill(image.Rect(0, 0, s.Rect.Max.X, band.Max.Y), paint.Black)
		colour = paint.White
	}
	s.row(band.Add(image.Pt(0, s.gap/2)), font, colour, text)
	band.Min = band.Min.Add(image.Pt(min((len(text)+1)*font.Cell().X, band.Dx()), (band.Dy()-s.font.Cell().Y)/2))
	sessions := deck.Count(c.Sessions, "session")
	if c.NeedYou > 0 {
		s.row(band, s.font, colour, "", fmt.Sprintf("%d working, %s", c.Working, sessions), sessions)
	} else {
		s.row(band, s.font, colour, "", sessions)
	}
	s.top(s.gap)
}

func (s *sheet) cards(c deck.FeedContent) {
	line := s.font.Cell().Y
	if c.Sessions == 0 && s.free.Dy() >= line {
		s.row(s.top(line), s.font, paint.Black, "No sessions")
	}
	for i, card := range c.Cards {
		height, spare := line, line // for the count of those left out
		if i == c.Sessions-1 || i == 0 {
			spare = 0
		}
		if card.Text != "" && s.free.Dy() >= 2*line+spare {
			height = 2 * line
		}
		if s.free.Dy() < height+spare {
			s.more(c.Sessions - i)
			return
		}
		s.card(s.top(height), card)
		if s.roomy && height > line {
			s.top(min(s.gap, s.free.Dy()-spare))
		}
	}
	s.more(c.Sessions - len(c.Cards))
}

func (s *sheet) more(count int) {
	if line := s.font.Cell().Y; count > 0 && s.free.Dy() >= line {
		s.row(s.top(line), s.font, paint.Black, "", fmt.Sprintf("and %d more", count))
	}
}

func (s *sheet) card(area image.Rectangle, card deck.Card) {
	line, word, name := s.font.Cell().Y, card.Word, paint.Legible(card.Name, card.Project, card.Agent)
	if card.Danger {
		word = "DANGER"
	}
	if s.roomy {
		side, scale := critter.Load().Size, max(1, area.Dy()/critter.Load().Size)
		if side*scale <= area.Dy() {
			s.Critter(area.Min.Add(image.Pt(line-side*scale/2, (area.Dy()-side*scale)/2)), scale, &deck.Session{ID: card.Session, Project: card.Project, State: card.State}, 0)
		}
		area.Min.X += 2*line + s.gap
	}
	if !card.Since.IsZero() && area.Dx()/s.font.Cell().X >= timedColumns {
		word += ", " + s.clock(card.Since)
	}
	s.row(area, s.font, paint.Black, name, word)
	if card.State == deck.Waiting { // Bold.
		s.row(area.Add(image.Pt(1, 0)), s.font, paint.Black, name, word)
	}
	if area.Min = area.Min.Add(image.Pt(s.font.Cell().X, line)); area.Dy() >= line {
		s.row(area, s.font, paint.Black, card.Text)
	}
}
