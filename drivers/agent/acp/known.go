package acp

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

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

// geminiMCPTool reads the server and tool that Gemini CLI adds to a request, for which the protocol has no field.
func geminiMCPTool(meta sdk.Meta) string {
	var added struct {
		MCP struct {
			Server string `json:"server_name"`
			Tool   string `json:"tool_name"`
		}
	}
	if json.Unmarshal(meta["gemini-cli"], &added) != nil || added.MCP.Server == "" {
		return ""
	}
	return added.MCP.Server + "/" + added.MCP.Tool
}

// addressesIn reads Gemini CLI's title for a fetch, which quotes the first 100 characters of its prompt.
func addressesIn(title string) []string {
	words := strings.FieldsFunc(title, func(r rune) bool { return r == '"' || unicode.IsSpace(r) })
	return slices.DeleteFunc(words, func(word string) bool { return !strings.Contains(word, "://") })
}

// plan is what the call proposes, if it asks to leave planning. Gemini CLI gives that no kind, and only names the plan's file.
func (t *toolCall) plan() string {
	switch {
	case t.kind == sdk.ToolKindSwitchMode:
		return t.text()
	case t.gemini && t.kind == sdk.ToolKindOther && t.mcp == "" && strings.HasPrefix(t.title, "Requesting plan approval for: "):
		return t.title
	}
	return ""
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
