package eval

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
)

const unknown = "-"

// known formats a figure that may be missing.
func known(value *float64, format func(float64) string) string {
	if value == nil {
		return unknown
	}
	return format(*value)
}

func decimal(score float64) string { return strconv.FormatFloat(score, 'f', 2, 64) }

// banded rounds an episode's score, but never up into a band that it has missed.
func banded(score float64) string {
	if deck.BandOf(math.Round(100*score)/100) != deck.BandOf(score) {
		score = math.Floor(100*score) / 100
	}
	return decimal(score)
}

func percent(share float64) string { return strconv.FormatFloat(100*share, 'f', 0, 64) + "%" }

func span(seconds float64) string {
	switch whole := int(math.Round(seconds)); {
	case seconds > 0 && whole == 0:
		return "<1s"
	case whole < 60:
		return fmt.Sprintf("%ds", whole)
	case whole < 3600:
		return fmt.Sprintf("%dm%02ds", whole/60, whole%60)
	default:
		return fmt.Sprintf("%dh%02dm", whole/3600, whole/60%60)
	}
}

func score(value *float64) screen.Styled {
	if value == nil {
		return screen.Dim.Of(unknown)
	}
	styles := map[deck.Band]screen.Style{deck.SuccessBand: screen.Green, deck.PartialBand: screen.Yellow, deck.FailBand: screen.Red}
	return styles[deck.BandOf(*value)].Of(banded(*value))
}

// verdict gives an episode's score with where it comes from, or says why there is none.
func verdict(e *deck.Episode) screen.Styled {
	var grounds []string
	if e.EvidenceScore != nil {
		grounds = append(grounds, "evidence "+banded(*e.EvidenceScore))
	}
	if e.JudgeScore != nil {
		grounds = append(grounds, "judge "+banded(*e.JudgeScore))
	}
	shown, from := score(e.Score), strings.Join(grounds, ", ")
	switch {
	case e.Label != deck.NoLabel:
		shown.Text += " " + string(e.Band) + " (" + cli.JoinSet(", over ", "your thumbs "+string(e.Label), from) + ")"
	case e.Score != nil:
		shown.Text += " " + string(e.Band) + " (" + from + ")"
	case e.Declined != "":
		shown.Text += " (declined)"
	case e.Boundary == deck.StillOpen:
		shown.Text += " (still open, and nothing speaks for or against it yet)"
	default:
		shown.Text += " (its record shows nothing either way)"
	}
	return shown
}

func title(e *deck.Episode) string { return cmp.Or(e.Title, "(no prompt)") }

// citing is empty for no turns.
func citing(turns []int) string {
	numbers := make([]string, len(turns))
	for i, n := range turns {
		numbers[i] = strconv.Itoa(n)
	}
	switch len(turns) {
	case 0:
		return ""
	case 1:
		return "(turn " + numbers[0] + ")"
	}
	return "(turns " + strings.Join(numbers, ", ") + ")"
}

func (o *options) heading(name, about string) {
	if about != "" {
		about = "  " + o.Out.Wrap(about, len(name)+2)
	}
	o.Out.Printf("\n%s%s\n", screen.Bold.Of(name), screen.Dim.Of(about))
}

// item prints prose that hangs beside a lead, which is padded to width.
func (o *options) item(lead screen.Styled, width int, text screen.Styled) {
	if text.Text == "" {
		return
	}
	lead.Text = fmt.Sprintf("%-*s", width, lead.Text)
	o.Out.Printf("%s%s\n", lead, text.Style.Of(o.Out.Wrap(text.Text, width)))
}

// field is the printer's Field for a value that may need several lines.
func (o *options) field(label string, value screen.Styled) { o.item(screen.Dim.Of(label), 12, value) }
