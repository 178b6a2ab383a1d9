package judge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/actors/judge/grade"
)

const maxCatalog = 16 << 20

type codex struct{ Options }

// openCodex settles the model, so that the judge has one name for as long as it is open.
func openCodex(options Options) (grade.Model, error) {
	login, err := readLogin(options.Env)
	options.Model = cmp.Or(options.Model, login.model)
	return codex{options}, err
}

func (c codex) Ask(ctx context.Context, prompt grade.Prompt) (grade.Reply, error) {
	booth, err := c.openBooth(prompt)
	defer booth.close()
	if err != nil {
		return grade.Reply{}, err
	}
	login, err := readLogin(c.Env)
	if err != nil {
		return grade.Reply{}, grade.Down("%w", err)
	}
	booth.order.Env = slices.Concat(booth.order.Env, login.env, []string{"RUST_LOG=error"})
	catalog, usual, err := c.toollessCatalog(ctx, booth)
	if err != nil {
		return grade.Reply{}, err
	}
	catalogFile, err := booth.write("models.json", catalog)
	if err != nil {
		return grade.Reply{}, err
	}
	model := cmp.Or(c.Model, usual)
	args := []string{"exec", "--json", "--ephemeral", "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check", "--sandbox=read-only", "--model=" + model}
	for feature := range strings.FieldsSeq(`hooks shell_tool shell_snapshot view_image image_generation multi_agent goals sleep_tool model_catalog_lookup
		apps plugins browser_use computer_use tool_suggest memories daemon_auto_start unbounded_connection_retries`) {
		args = append(args, "--disable="+feature)
	}
	settings := slices.Concat(login.settings, []string{
		"approval_policy=never", "agents.enabled=false", "web_search=disabled", "project_doc_max_bytes=0", "skills.include_instructions=false",
		"tools.experimental_request_user_input.enabled=false", "include_environment_context=false", "include_permissions_instructions=false",
		setting("model_catalog_json", catalogFile), setting("model_instructions_file", booth.system),
	})
	if c.Effort != "" {
		settings = append(settings, setting("model_reasoning_effort", c.Effort))
	}
	for _, s := range settings {
		args = append(args, "-c", s)
	}
	// Codex adds the skill that any $name in a prompt names, and has no switch for that. A word joiner breaks the name unseen.
	run, err := booth.run(ctx, strings.ReplaceAll(prompt.Text, "$", "$\u2060"), grade.MaxReply, append(args, "-")...)
	if err != nil {
		return grade.Reply{}, err
	}
	return c.read(run, model)
}

// toollessCatalog returns Codex's list of models without the tools that come with each, which no option turns off, and its usual model.
func (c codex) toollessCatalog(ctx context.Context, booth booth) (catalog []byte, usual string, err error) {
	run, err := booth.run(ctx, "", maxCatalog, "debug", "models", "--bundled")
	if err != nil {
		return nil, "", err
	}
	var listed struct {
		Models []object `json:"models"`
	}
	if json.Unmarshal(run.out, &listed) != nil || len(listed.Models) == 0 {
		return nil, "", c.refusal(0, "codex does not list its models", run.why)
	}
	for _, model := range listed.Models {
		model["tool_mode"], model["apply_patch_tool_type"], model["experimental_supported_tools"], model["supports_search_tool"] = nil, nil, []string{}, false
	}
	priority := func(model object) float64 { number, _ := model["priority"].(float64); return number }
	usual, _ = slices.MinFunc(listed.Models, func(a, b object) int { return cmp.Compare(priority(a), priority(b)) })["slug"].(string)
	catalog, err = json.Marshal(listed)
	return catalog, usual, err
}

func (c codex) read(run ran, model string) (reply grade.Reply, err error) {
	// A call of a tool that Codex has not offered shows only in its log.
	called, failure := strings.Contains(run.log, "tools::router"), run.why
	for text := range bytes.Lines(run.out) {
		var line struct {
			Type  string
			Item  struct{ Type, Text string }
			Error struct{ Message string }
			Usage struct {
				Input  int64 `json:"input_tokens"`
				Cached int64 `json:"cached_input_tokens"`
				Output int64 `json:"output_tokens"`
			}
		}
		_ = json.Unmarshal(text, &line) // A line that cannot be read completes no turn.
		called = called || !slices.Contains([]string{"", "agent_message", "reasoning", "error"}, line.Item.Type)
		switch used := line.Usage; {
		case line.Type == "item.completed" && line.Item.Type == "agent_message":
			reply.Text += line.Item.Text + "\n"
		case line.Type == "turn.completed":
			reply.Usage = &deck.Response{Model: model, Tokens: deck.Tokens{Input: used.Input - used.Cached, CacheRead: used.Cached, Output: used.Output}}
		case line.Type == "turn.failed":
			failure = line.Error.Message
		}
	}
	switch {
	case called:
		err = errToolCall
	case reply.Usage != nil:
	case regexp.MustCompile(`context window|invalid_request_error|[Ii]nvalid[_ ]prompt|flagged|max_output_tokens`).MatchString(failure) && !strings.Contains(failure, "unexpected status"):
		err = c.refusal(ofOnePrompt, "codex failed", complaint([]byte(failure)))
	default:
		err = c.refusal(0, "codex failed", failure)
	}
	return reply, err
}
