package chat

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"deckd/actors/deck"
)

const markdownPage = 200

// Markdown returns a whole conversation as a document. A store is read backwards, so this first
// finds each page's cursor and later reads the pages again, and never holds more than two.
func (c *Chats) Markdown(ctx context.Context, name string) (io.Reader, error) {
	chat, err := c.Get(ctx, name)
	if err != nil {
		return nil, err
	}
	read := func(ctx context.Context, before string) (deck.Thread, error) {
		return c.Read(ctx, chat.ID, before, markdownPage)
	}
	newest, err := read(ctx, "")
	rest := &markdownReader{read: read}
	for page := newest; err == nil && page.Before != ""; err = cmp.Or(err, ctx.Err()) {
		rest.cursors = append(rest.cursors, page.Before)
		page, err = read(ctx, page.Before)
	}
	var head, tail bytes.Buffer
	fmt.Fprintf(&head, "# %s\n\n- Agent: %s\n- Session: %s\n", escaped(cmp.Or(chat.Title, chat.ID)), chat.Agent, codeSpan(chat.ID))
	if chat.Cwd != "" {
		fmt.Fprintf(&head, "- Folder: %s\n", codeSpan(chat.Cwd))
	}
	writeBlocks(&tail, newest.Blocks)
	return io.MultiReader(&head, rest, &tail), err
}

type markdownReader struct {
	read    func(ctx context.Context, before string) (deck.Thread, error)
	cursors []string // the oldest last
	text    bytes.Buffer
}

func (m *markdownReader) Read(into []byte) (int, error) {
	for m.text.Len() == 0 && len(m.cursors) > 0 {
		ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
		page, err := m.read(ctx, m.cursors[len(m.cursors)-1])
		if cancel(); err != nil {
			return 0, err
		}
		m.cursors = m.cursors[:len(m.cursors)-1]
		writeBlocks(&m.text, page.Blocks)
	}
	return m.text.Read(into)
}

var speakers = map[deck.BlockKind]string{
	deck.UserBlock: "## You", deck.ReplyBlock: "### Agent", deck.ThinkingBlock: "### Thinking",
	deck.ToolBlock: "### Tool", deck.NoticeBlock: "### Notice", deck.ErrorBlock: "### Error",
}

func writeBlocks(out *bytes.Buffer, blocks []deck.Block) {
	for _, block := range blocks {
		fmt.Fprintf(out, "\n%s", speakers[block.Kind])
		if block.Kind == deck.UserBlock && !block.At.IsZero() {
			fmt.Fprintf(out, ", %s UTC", block.At.UTC().Format(time.DateTime))
		}
		if block.Kind == deck.ToolBlock {
			writeTool(out, block.Tool)
		} else {
			out.WriteByte('\n')
		}
		if text := strings.TrimRight(block.Text, "\n"); text != "" {
			fmt.Fprintf(out, "\n%s\n%s", text, closer(text))
		}
		for _, media := range block.Media {
			fmt.Fprintf(out, "\n[%s](<%s>)\n", escaped(filepath.Base(media.Path)), (&url.URL{Path: filepath.ToSlash(media.Path)}).EscapedPath())
		}
	}
}

func writeTool(out *bytes.Buffer, tool deck.ToolCard) {
	fmt.Fprintf(out, " %s, %s\n", codeSpan(tool.Name), cmp.Or(tool.Result, "unfinished"))
	if tool.Command == "" && tool.Summary != "" {
		fmt.Fprintf(out, "\n%s\n", codeSpan(tool.Summary))
	}
	for _, part := range [][2]string{{"sh", tool.Command}, {"diff", tool.Diff}, {"json", tool.Input}, {"text", tool.Output}} {
		if language, text := part[0], part[1]; text != "" {
			fence := backticksFor(text, 3)
			fmt.Fprintf(out, "\n%s%s\n%s\n%s\n", fence, language, strings.TrimSuffix(text, "\n"), fence)
		}
	}
	if tool.Clipped {
		fmt.Fprintf(out, "\n*Clipped to %d KiB; an archive holds it whole.*\n", deck.OutputLimit>>10)
	}
}

// backticksFor returns a run that is longer than any in the text.
func backticksFor(text string, least int) string {
	run := 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

func codeSpan(text string) string {
	ticks := backticksFor(text, 1)
	if text = deck.Line(text, deck.PathLimit); len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// escaped writes a line so that nothing in it is markup.
func escaped(text string) string {
	var plain strings.Builder
	for _, r := range deck.Line(text, deck.PathLimit) {
		if strings.ContainsRune("\\`*_[]<>&#~", r) {
			plain.WriteByte('\\')
		}
		plain.WriteRune(r)
	}
	return plain.String()
}

// lasting are the blocks of HTML that no blank line ends.
var lasting = [][2]string{{"<!--", "-->"}, {"<?", "?>"}, {"<script", "</script>"}, {"<style", "</style>"}, {"<pre", "</pre>"}, {"<textarea", "</textarea>"}}

// closer returns the line that ends a fence or comment which the text leaves open, and which would swallow all that follows.
func closer(text string) string {
	var indent, fence, end string
	for whole := range strings.Lines(text) {
		line := strings.TrimLeft(whole, " ")
		margin := whole[:len(whole)-len(line)]
		switch {
		case fence != "":
			if len(margin) < len(indent)+4 && strings.HasPrefix(line, fence) && strings.TrimSpace(strings.TrimLeft(line, fence[:1])) == "" {
				fence = ""
			}
		case end != "" || len(margin) > 3:
		case strings.HasPrefix(line, "~~~"), strings.HasPrefix(line, "```") && !strings.Contains(strings.TrimLeft(line, "`"), "`"):
			indent, fence = margin, line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
		default:
			if i := slices.IndexFunc(lasting, func(html [2]string) bool { return strings.HasPrefix(line, html[0]) }); i >= 0 {
				end = lasting[i][1]
			}
		}
		if strings.Contains(line, end) {
			end = ""
		}
	}
	if fence != "" {
		return indent + fence + "\n"
	}
	if end != "" {
		return end + "\n"
	}
	return ""
}
