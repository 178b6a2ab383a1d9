package chat

import (
	"bytes"
	"strings"
	"testing"

	"deckd/actors/deck"
)

func TestMarkdownKeepsTextAndEndsWhatItOpens(t *testing.T) {
	for text, end := range map[string]string{
		"```go\na := 1\n```\n\n<b>&amp;</b> \x1b[0m": "",
		"````md\n```\ninner\n```":                    "````\n",
		"1. Run\n   ~~~\n   make":                    "   ~~~\n",
		"```a``` is code\n\n    ```":                 "",
		"<!-- done -->\n<!-- open\n```":              "-->\n",
		"```\n<script>":                              "```\n",
	} {
		var out bytes.Buffer
		if writeBlocks(&out, []deck.Block{{Kind: deck.ReplyBlock, Text: text}}); out.String() != "\n### Agent\n\n"+text+"\n"+end {
			t.Errorf("%q gives %q, want it followed by %q", text, &out, end)
		}
	}
	var out bytes.Buffer
	writeBlocks(&out, []deck.Block{{Kind: deck.ToolBlock, Tool: deck.ToolCard{Name: "a`b", Output: "```\n# x\n"}}})
	if !strings.HasSuffix(out.String(), "`` a`b ``, unfinished\n\n````text\n```\n# x\n````\n") {
		t.Errorf("a tool's output leaves its fence: %s", &out)
	}
}
