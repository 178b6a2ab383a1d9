package acp

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"deckd/actors/deck"
)

// The agents whose own files deckd reads, under whatever name they are configured.
const gemini, opencode = "gemini", "opencode"

// family names the agent as its own driver does, if there is one.
func (c *chat) family() string {
	if c.greeting.AgentInfo == nil {
		return ""
	}
	return map[string]string{"gemini-cli": gemini, "OpenCode": opencode}[c.greeting.AgentInfo.Name]
}

// seat has Gemini CLI's transcript once that exists, since its usage is counted from there.
func (c *chat) seat() deck.Seat {
	const named = 8 // characters of the id
	if c.transcript == "" && c.family() == gemini && len(c.native) >= named {
		projects := filepath.Join(cmp.Or(deck.Getenv(c.env, "GEMINI_CLI_HOME"), deck.Getenv(c.env, "HOME")), ".gemini", "tmp")
		if found, _ := fs.Glob(os.DirFS(projects), "*/chats/session-*-"+string(c.native[:named])+".jsonl"); len(found) > 0 {
			c.transcript = filepath.Join(projects, found[0])
		}
	}
	seat := c.child.Seat
	seat.Transcript = c.transcript
	return seat
}

// geminiAsides is what Gemini CLI replays as a message's text, though nobody said it.
var geminiAsides = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^<session_context>.*?</session_context>|\[Function (Call|Response): [^\]]*\]`)
})

// spoken returns a piece of a message without its asides.
func (c *chat) spoken(content sdk.ContentBlock) sdk.ContentBlock {
	if c.session == "" && c.family() == gemini && content.Text != nil {
		return sdk.TextBlock(geminiAsides().ReplaceAllString(content.Text.Text, ""))
	}
	return content
}
