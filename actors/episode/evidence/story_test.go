package evidence_test

import (
	"fmt"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/actors/episode/evidence"
)

const (
	goPass = "ok  \tapp/calc\t0.002s\n"
	goFail = "--- FAIL: TestAdd (0.00s)\n    calc_test.go:7: got -1\nFAIL\nFAIL\tapp/calc\t0.002s\nFAIL\n"
)

func tool(card deck.ToolCard) deck.Block { return deck.Block{Kind: deck.ToolBlock, Tool: card} }

func ok(command, output string) deck.Block {
	return tool(deck.ToolCard{Name: "Bash", Activity: deck.Running, Command: command, Output: output, Result: deck.Succeeded})
}

func bad(command, output string) deck.Block {
	block := ok(command, output)
	block.Tool.Result = deck.Failed
	return block
}

func patch(diff string) deck.Block {
	return tool(deck.ToolCard{Name: "Edit", Activity: deck.Editing, Diff: diff, Result: deck.Succeeded})
}

func edit(file string, lines ...string) deck.Block {
	return patch(fmt.Sprintf("--- %s\n+++ %[1]s\n@@ -1,1 +1,1 @@\n%s\n", file, strings.Join(lines, "\n")))
}

func write(file string, lines ...string) deck.Block {
	return patch(fmt.Sprintf("--- %s\n+++ %[1]s\n@@ -0,0 +1,1 @@\n+%s\n", file, strings.Join(lines, "\n+")))
}

func say(text string) deck.Block { return deck.Block{Kind: deck.ReplyBlock, Text: text} }
func ask(text string) deck.Block { return deck.Block{Kind: deck.UserBlock, Text: text} }

var (
	stop     = deck.Block{Kind: deck.NoticeBlock}
	fix      = edit("calc/calc.go", "-\treturn a - b", "+\treturn a + b")
	wrongFix = edit("calc/calc.go", "-\treturn a - b", "+\treturn a * b")
	red      = bad("go test ./...", goFail)
	green    = ok("go test ./...", goPass)
	began    = time.Unix(1_700_000_000, 0)
)

func story(blocks ...deck.Block) *deck.Story {
	s := &deck.Story{Dir: "/work/app"}
	s.Project, s.Agent, s.Boundary, s.StartedAt, s.EndedAt = s.Dir, "claude", deck.AtSessionEnd, began, began.Add(time.Minute)
	if len(blocks) == 0 || blocks[0].Kind != deck.UserBlock {
		blocks = append([]deck.Block{ask("Fix Add, which subtracts.")}, blocks...)
	}
	for _, block := range blocks {
		last := len(s.Exchanges) - 1
		switch block.Kind {
		case deck.UserBlock:
			s.Exchanges = append(s.Exchanges, deck.Exchange{N: last + 2, Prompt: block.Text, Ending: deck.Replied})
		case deck.NoticeBlock:
			s.Exchanges[last].Ending = deck.Stopped
		default:
			s.Exchanges[last].Blocks = append(s.Exchanges[last].Blocks, block)
		}
	}
	return s
}

// verdict is a reading's band, and the kinds of its clues that have weight.
func verdict(reading evidence.Reading) string {
	words := []string{"null"}
	if score := reading.Score(); score != nil {
		words[0] = string(deck.BandOf(*score))
	}
	for _, clue := range reading.Clues() {
		if clue.Weight != 0 {
			words = append(words, clue.Kind)
		}
	}
	return strings.Join(words, " ")
}

func verdictOf(blocks ...deck.Block) string { return verdict(evidence.Read(story(blocks...))) }
