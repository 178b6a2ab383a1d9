package eval

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"deckd/actors/deck"
	"deckd/api/deckctl/cli"
	"deckd/api/deckctl/screen"
)

const (
	// lastTurns is how many are listed besides the first and those that are cited.
	lastTurns = 5
	// outputEnd is how many bytes of a call's output are printed. A verdict on tests comes last.
	outputEnd = 600
)

func (o *showOptions) printChosenTurns(e *deck.EpisodeDetail) error {
	var chosen []deck.Exchange
	for _, n := range o.turns {
		at := slices.IndexFunc(e.Exchanges, func(turn deck.Exchange) bool { return turn.N == n })
		if at < 0 {
			return fmt.Errorf("there is no turn %d; episode %s has %s on record", n, e.ID, deck.Count(len(e.Exchanges), "turn"))
		}
		chosen = append(chosen, e.Exchanges[at])
	}
	for _, turn := range chosen {
		o.printWhole(&turn)
	}
	return nil
}

func (o *showOptions) printTurns(e *deck.EpisodeDetail) {
	if len(e.Exchanges) == 0 {
		o.heading("Turns", "No record of them is left.")
		return
	}
	if o.all {
		for _, turn := range e.Exchanges {
			o.printWhole(&turn)
		}
		return
	}
	o.heading("Turns", "")
	cited, skipped := citedTurns(e), 0
	for i, turn := range e.Exchanges {
		if i > 0 && i < len(e.Exchanges)-lastTurns && !cited[turn.N] {
			skipped++
			continue
		}
		if skipped > 0 {
			o.Out.Printf("     %s\n", screen.Dim.Of("… "+deck.Count(skipped, "more turn")))
		}
		skipped = 0
		o.printBrief(&turn)
	}
	o.hint("--turn N prints a turn with its calls, and --all every one.")
}

func citedTurns(e *deck.EpisodeDetail) map[int]bool {
	cited := map[int]bool{}
	note := func(turns []int) {
		for _, n := range turns {
			cited[n] = true
		}
	}
	for _, clue := range e.Clues {
		note(clue.Turns)
	}
	if len(e.Judgments) > 0 {
		for _, check := range e.Judgments[len(e.Judgments)-1].Checks {
			note(check.Turns)
		}
	}
	return cited
}

func (o *showOptions) printBrief(turn *deck.Exchange) {
	const indent, excerpt = 12, 200
	o.Out.Printf("%s  %s %s\n", screen.Bold.Of(fmt.Sprintf("%3d", turn.N)), screen.Cyan.Of(fmt.Sprintf("%-6s", speaker(turn))), o.Out.Fit(deck.Line(turn.Prompt, excerpt), indent))
	if course := courseOf(turn); course != "" {
		o.item(screen.Styled{}, indent, screen.Dim.Of(course))
	}
	for _, block := range slices.Backward(turn.Blocks) {
		if block.Kind == deck.ReplyBlock || block.Kind == deck.ErrorBlock {
			o.Out.Printf("     %s  %s\n", author(&block), o.Out.Fit(deck.Line(block.Text, excerpt), indent))
			return
		}
	}
}

// courseOf counts a turn's calls, and says how it ended unless that was with a reply.
func courseOf(turn *deck.Exchange) (course string) {
	calls, failed := 0, 0
	for _, block := range turn.Blocks {
		if block.Kind == deck.ToolBlock {
			calls++
		}
		if block.Tool.Result == deck.Failed {
			failed++
		}
	}
	if calls > 0 {
		course = deck.Count(calls, "call")
	}
	if failed > 0 {
		course += fmt.Sprintf(", %d failed", failed)
	}
	endings := map[deck.TurnEnding]string{deck.Stopped: "stopped", deck.Aborted: "ended by an error", deck.Unfinished: "unfinished"}
	return cli.JoinSet("; ", course, endings[turn.Ending])
}

func speaker(turn *deck.Exchange) string {
	if turn.Automatic {
		return "Auto"
	}
	return "You"
}

func author(block *deck.Block) screen.Styled {
	switch block.Kind {
	case deck.ErrorBlock:
		return screen.Red.Of("Error")
	case deck.UserBlock:
		return screen.Cyan.Of("You")
	case deck.NoticeBlock:
		return screen.Dim.Of("Notice")
	}
	return screen.Green.Of("Agent")
}

func (o *showOptions) printWhole(turn *deck.Exchange) {
	o.heading(fmt.Sprintf("Turn %d", turn.N), cli.JoinSet("; ", turn.At.Local().Format(time.DateTime), courseOf(turn)))
	o.Out.Printf("%s\n", screen.Cyan.Of(speaker(turn)))
	o.Out.Quote(turn.Prompt, nil)
	for _, block := range turn.Blocks {
		switch {
		case block.Kind == deck.ToolBlock:
			o.printCall(&block.Tool)
		case block.Kind != deck.ThinkingBlock && block.Text != "":
			o.Out.Printf("%s\n", author(&block))
			o.Out.Quote(block.Text, nil)
		}
	}
}

func (o *showOptions) printCall(call *deck.ToolCard) {
	result := map[deck.Result]screen.Styled{deck.Failed: screen.Red.Of(" (failed)"), deck.NotRun: screen.Dim.Of(" (not run)")}[call.Result]
	o.Out.Printf("> %s%s\n", o.Out.Fit(call.Name+" "+cmp.Or(call.Command, call.Summary), 2+len(result.Text)), result)
	switch {
	case call.Diff != "" && call.Result != deck.Failed:
		o.Out.Quote(call.Diff, screen.DiffStyle)
	case call.Output != "" && (call.Command != "" || call.Result == deck.Failed):
		o.Out.Quote(deck.ClipMiddle(call.Output, outputEnd), func(string) screen.Style { return screen.Dim })
	}
}
