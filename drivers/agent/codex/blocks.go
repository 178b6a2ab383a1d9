package codex

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"mime"
	"net/url"
	"path/filepath"
	"strings"
	"time"

	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
	"deckd/drivers/agent/jsonl"
	"deckd/drivers/agent/refusal"
	"deckd/drivers/watch"
)

const (
	paragraph = "\n\n"
	loginFix  = "run `codex login` on deckd's machine, then send your message again"
	// maxGenerated bounds an image that Codex has made.
	maxGenerated = 32 << 20
)

func notice(id string, at time.Time, text string) deck.Block {
	return deck.Block{ID: id, Kind: deck.NoticeBlock, At: at.UTC(), Text: text}
}

func interruption(turn string, at time.Time) deck.Block {
	return notice(turn+"-end", at, deck.StoppedNotice)
}

// failure gives the cause of a failed turn, and the fix where there is one.
func failure(turn string, at time.Time, cause string) deck.Block {
	_, limited := refusal.Read(Name, cause, at)
	switch lower := strings.ToLower(cause); {
	case strings.Contains(lower, "401 unauthorized"), strings.Contains(lower, "sign in again"):
		cause += paragraph + "Codex is logged out, or its key was refused; " + loginFix + "."
	case limited:
		cause += paragraph + "Send your message again once the limit resets, or switch agent."
	}
	return deck.Block{ID: turn + "-end", Kind: deck.ErrorBlock, At: at, Text: cause}
}

// itemBlock reports false for an item that has nothing to show, or nothing yet.
func (h home) itemBlock(item *appserver.Item, cwd string, done bool) (block deck.Block, shown bool) {
	block.ID = item.ID
	switch item.Type {
	case "userMessage":
		return userBlock(item), true
	case "agentMessage", "plan":
		block.Kind, block.Text = deck.ReplyBlock, item.Text
		for _, question := range item.Questions {
			if !strings.Contains(block.Text, question.Title) {
				block.Text = strings.TrimSpace(block.Text + paragraph + question.Title)
			}
		}
		return block, done && strings.TrimSpace(block.Text) != ""
	case "reasoning":
		block.Kind, block.Text = deck.ThinkingBlock, strings.Join(item.Summary, paragraph)
		return block, done && block.Text != ""
	case "contextCompaction":
		return notice(item.ID, block.At, "The conversation was compacted."), done
	case "subAgentActivity":
		block.Kind = deck.ToolBlock
		block.Tool = deck.ToolCard{Name: "spawn_agent", Summary: item.AgentPath, Activity: deck.Delegating, Result: deck.Succeeded}
		return block, item.Kind == "started"
	}
	call, _ := itemCall(item, cwd)
	if call == nil {
		return block, false
	}
	block = toolBlock(call)
	if block.Open = !done; done {
		block.Tool.Result = ended(*call, item.Status, 0).Result
	}
	switch tool := &block.Tool; item.Type {
	case "commandExecution":
		tool.Command, tool.Output = unwrap(item.Command), item.AggregatedOutput
	case "fileChange":
		tool.Diff = unifiedDiff(item.Changes, cwd)
	case "imageView":
		block.Media = imageAt(item.Path)
	case "imageGeneration":
		tool.Summary, block.Media = item.RevisedPrompt, h.generated(item.SavedPath)
	default:
		if tool.Summary = cmp.Or(tool.Summary, item.Prompt); isSet(item.Arguments) {
			tool.Input = jsonl.Indented(item.Arguments)
		}
		tool.Output, block.Media = returned(item.Result)
		tool.Output = cmp.Or(item.Error.Message, tool.Output)
	}
	return block, true
}

func toolBlock(call *deck.Call) deck.Block {
	return deck.Block{ID: call.ID, Kind: deck.ToolBlock, Tool: deck.ToolCard{Name: call.Tool, Summary: call.Summary, Activity: call.Activity}}
}

// userBlock goes by its sender's id where it has one, since a rollout of the old form keeps no other.
func userBlock(item *appserver.Item) deck.Block {
	block := deck.Block{ID: cmp.Or(item.ClientID, item.ID), Kind: deck.UserBlock}
	var texts []string
	for _, part := range item.Content {
		switch part.Type {
		case "text":
			texts = append(texts, part.Text)
		case "localImage", "local_image":
			block.Media = append(block.Media, imageAt(part.Path)...)
		case "image":
			if kind, data, inline := strings.Cut(strings.TrimPrefix(cmp.Or(part.URL, part.StoredURL), "data:"), ";base64,"); inline {
				block.Media = append(block.Media, deck.Media{Type: kind, Base64: data})
			}
		}
	}
	text := strings.Join(texts, "\n")
	block.Text = typed(text)
	if replies := questionReplies(text); replies != nil || strings.HasPrefix(item.ClientID, asidePrefix) {
		block.Kind = deck.NoticeBlock
		for _, reply := range replies {
			block.Text = strings.TrimSpace(block.Text + "\nAnswered: " + reply.Answer)
		}
	}
	return block
}

// localPath takes a path out of the URL in which a rollout may have it.
func localPath(path string) string {
	if parsed, err := url.Parse(path); err == nil && parsed.Scheme == "file" {
		return parsed.Path
	}
	return path
}

func imageAt(path string) []deck.Media {
	return []deck.Media{{Type: mime.TypeByExtension(filepath.Ext(path)), Path: path}}
}

// generated hands over an image that Codex has saved in its own folder, from which deckd serves nothing.
func (h home) generated(path string) []deck.Media {
	if path == "" {
		return nil
	}
	media := imageAt(path)
	if inside, _ := filepath.Rel(h.path("generated_images"), path); filepath.IsLocal(inside) {
		if data, err := watch.ReadFile(path, maxGenerated); err == nil {
			media[0].Path, media[0].Base64 = "", base64.StdEncoding.EncodeToString(data)
		}
	}
	return media
}

// returned reads the result of an MCP tool.
func returned(raw json.RawMessage) (output string, media []deck.Media) {
	var result struct {
		Content           []struct{ Text, Data, MimeType string }
		StructuredContent json.RawMessage
	}
	_ = jsonl.Tolerant(raw, &result) // Other calls have none.
	var texts []string
	for _, part := range result.Content {
		if part.Data != "" {
			media = append(media, deck.Media{Type: part.MimeType, Base64: part.Data})
		} else if part.Text != "" {
			texts = append(texts, part.Text)
		}
	}
	if texts == nil && isSet(result.StructuredContent) {
		return jsonl.Indented(result.StructuredContent), media
	}
	return strings.Join(texts, "\n"), media
}
