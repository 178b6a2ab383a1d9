package judge

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/actors/judge/grade"
)

type claude struct{ Options }

func (c claude) Ask(ctx context.Context, prompt grade.Prompt) (grade.Reply, error) {
	booth, err := c.openBooth(prompt)
	defer booth.close()
	if err != nil {
		return grade.Reply{}, err
	}
	// Its own ten retries would outlast the timeout, and make an outage look like the episode's fault.
	// Attachments would send any file that the record names after an @.
	booth.order.Env = slices.Concat([]string{"CLAUDE_CODE_MAX_RETRIES=2"}, booth.order.Env, []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1"})
	args := []string{
		"-p", "--output-format=stream-json", "--verbose", "--max-turns=1", "--system-prompt-file=" + booth.system,
		"--tools=", "--safe-mode", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence",
	}
	if c.Model != "" {
		args = append(args, "--model="+c.Model)
	}
	if c.Effort != "" {
		args = append(args, "--effort="+c.Effort)
	}
	run, err := booth.run(ctx, prompt.Text, grade.MaxReply, args...)
	if err != nil {
		return grade.Reply{}, err
	}
	return c.read(run)
}

type claudeLine struct {
	Type    string
	Message struct {
		Model   string
		Content []struct{ Type string }
	}
	Result  string
	Failed  bool   `json:"is_error"`
	Status  int    `json:"api_error_status"`
	Stopped string `json:"stop_reason"`
	Usage   struct {
		Input      int64 `json:"input_tokens"`
		Output     int64 `json:"output_tokens"`
		CacheWrite int64 `json:"cache_creation_input_tokens"`
		CacheRead  int64 `json:"cache_read_input_tokens"`
		Kept       struct {
			Hour int64 `json:"ephemeral_1h_input_tokens"`
		} `json:"cache_creation"`
	}
}

func (c claude) read(run ran) (reply grade.Reply, err error) {
	var result claudeLine
	model, called := "", false
	for text := range bytes.Lines(run.out) {
		var line claudeLine
		_ = json.Unmarshal(text, &line) // Other types of line use the same names otherwise.
		if line.Type == "result" {
			result = line
		}
		if line.Type == "assistant" && line.Message.Model != "<synthetic>" {
			model = line.Message.Model
		}
		for _, block := range line.Message.Content {
			called = called || strings.HasSuffix(block.Type, "tool_use")
		}
	}
	if used := result.Usage; used.Output > 0 {
		tokens := deck.Tokens{Input: used.Input, Output: used.Output, CacheWrite: used.CacheWrite, CacheRead: used.CacheRead}
		reply.Usage = &deck.Response{Model: model, Tokens: tokens, CacheWriteHour: used.Kept.Hour}
	}
	switch reply.Text = result.Result; {
	case called:
		err = errToolCall
	case result.Type == "":
		err = c.refusal(0, "claude gave no result", run.why)
	case result.Stopped == "max_tokens":
		err = errTruncated
	case result.Stopped == "refusal", result.Failed && reply.Usage != nil:
		err = c.refusal(ofOnePrompt, "claude failed", result.Result)
	case result.Failed:
		err = c.refusal(result.Status, "claude failed", result.Result)
	}
	return reply, err
}
