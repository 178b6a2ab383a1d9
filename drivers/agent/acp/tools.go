package acp

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	sdk "github.com/coder/acp-go-sdk"

	"deckd/actors/deck"
	"deckd/drivers/agent/jsonl"
)

// toolCall is a call as its updates have left it.
type toolCall struct {
	block       deck.Block
	dir         string
	gemini      bool // and live, since its replay has other titles
	name, title string
	kind        sdk.ToolKind
	status      sdk.ToolCallStatus
	content     []sdk.ToolCallContent
	locations   []sdk.ToolCallLocation
	input       json.RawMessage
	fields      struct {
		Command, Cwd, Workdir, URL, Path, FilePath string
		File                                       string `json:"file_path"`
	}
	diff string // kept, since a result may replace the content that showed it
	mcp  string // server/tool, where the agent tells

	asked, refused, started, ended bool
}

func asPatch(c *sdk.SessionUpdateToolCall) sdk.ToolCallUpdate {
	return sdk.ToolCallUpdate{
		ToolCallId: c.ToolCallId, Name: sdk.PatchFromPtr(c.Name), Title: sdk.PatchSet(c.Title), Kind: sdk.PatchSet(c.Kind), Status: sdk.PatchSet(c.Status),
		Content: sdk.PatchSet(c.Content), Locations: sdk.PatchSet(c.Locations), RawInput: sdk.PatchSet(c.RawInput),
	}
}

// called finds or adds the call that a patch names, and applies that.
func (c *chat) called(patch sdk.ToolCallUpdate) *toolCall {
	call := c.thread.calls[patch.ToolCallId]
	if status, _ := patch.Status.Value(); call == nil || call.ended && (status == sdk.ToolCallStatusPending || status == sdk.ToolCallStatusInProgress) {
		call = &toolCall{block: newBlock(deck.ToolBlock, ""), dir: c.dir, gemini: c.family() == gemini && c.session != ""}
		c.thread.calls[patch.ToolCallId] = call
	}
	call.apply(patch)
	return call
}

func patch[T any](field *T, with sdk.Patch[T]) {
	if value, set := with.Value(); set {
		*field = value
	}
}

func (t *toolCall) apply(p sdk.ToolCallUpdate) {
	patch(&t.name, p.Name)
	patch(&t.title, p.Title)
	patch(&t.kind, p.Kind)
	patch(&t.status, p.Status)
	patch(&t.content, p.Content)
	patch(&t.locations, p.Locations)
	if meta, set := p.Meta.Value(); set {
		t.mcp = geminiMCPTool(meta)
	}
	if input, _ := p.RawInput.Value(); len(input) > len("null") {
		t.input, t.fields = input, toolCall{}.fields
		_ = json.Unmarshal(input, &t.fields) // A field of another shape is not understood.
	}
	if !p.Content.IsUnset() {
		t.diff = cmp.Or(t.unified(), t.diff)
	}
}

func (t *toolCall) unified() (diff string) {
	for _, part := range t.content {
		if d := part.Diff; d != nil && len(diff) <= deck.DetailLimit {
			before, label := *cmp.Or(d.OldText, new("")), deck.Within(t.dir, d.Path)
			diff += udiff.Unified(label, label, before, d.NewText)
		}
	}
	return diff
}

// command is empty unless the agent gives it exactly. A title is only words, but Gemini CLI's is the command.
func (t *toolCall) command() string {
	switch {
	case t.kind != sdk.ToolKindExecute:
		return ""
	case t.gemini:
		return cmp.Or(t.fields.Command, t.title)
	}
	return t.fields.Command
}

// mayRunElsewhere is for Gemini CLI, which names a command's folder only in words.
func (t *toolCall) mayRunElsewhere() bool {
	return t.gemini && t.kind == sdk.ToolKindExecute && !strings.HasPrefix(t.text(), "[current working directory ")
}

func (t *toolCall) paths() (paths []string) {
	named := []string{t.fields.Path, t.fields.FilePath, t.fields.File}
	for _, location := range t.locations {
		named = append(named, location.Path)
	}
	for _, part := range t.content {
		if part.Diff != nil {
			named = append(named, part.Diff.Path)
		}
	}
	for _, path := range named {
		if path != "" && !filepath.IsAbs(path) {
			path = t.dir + string(filepath.Separator) + path // Not cleaned, since it may lead through a link.
		}
		if path != "" {
			paths = append(paths, path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (t *toolCall) text() string {
	var texts []string
	for _, part := range t.content {
		if part.Content != nil {
			texts = append(texts, textOf(part.Content.Content))
		}
	}
	return strings.Join(texts, "\n")
}

func (t *toolCall) activity() deck.Activity {
	switch t.kind {
	case sdk.ToolKindRead, sdk.ToolKindSearch, sdk.ToolKindFetch:
		return deck.Reading
	case sdk.ToolKindEdit, sdk.ToolKindDelete, sdk.ToolKindMove:
		return deck.Editing
	case sdk.ToolKindThink, sdk.ToolKindSwitchMode:
		return deck.Thinking
	default:
		return deck.Running
	}
}

func (t *toolCall) result() deck.Result {
	switch {
	case t.status == sdk.ToolCallStatusCompleted:
		return deck.Succeeded
	case t.status != sdk.ToolCallStatusFailed:
		return ""
	case t.refused:
		return deck.NotRun
	}
	return deck.Failed
}

func (t *toolCall) tool() string {
	return deck.Line(cmp.Or(t.name, string(t.kind), "tool"), deck.NameLimit)
}

func (t *toolCall) summary() string {
	if paths := t.paths(); len(paths) == 1 && (t.kind == sdk.ToolKindRead || t.activity() == deck.Editing) {
		return deck.Within(t.dir, paths[0])
	}
	return cmp.Or(t.command(), t.title)
}

func (t *toolCall) call() *deck.Call {
	call := &deck.Call{ID: t.block.ID, Tool: t.tool(), Summary: deck.Line(t.summary(), deck.SummaryLimit), Activity: t.activity(), Result: t.result()}
	return call.Editing(t.dir, t.paths()...)
}

func (t *toolCall) indented() string {
	if t.command() != "" || t.diff != "" {
		return ""
	}
	return jsonl.Indented(t.input)
}

func (t *toolCall) card() deck.Block {
	block := t.block
	block.Open = !t.ended
	block.Tool = deck.ToolCard{
		Name: t.tool(), Summary: t.summary(), Activity: t.activity(), Command: t.command(), Diff: t.diff, Input: t.indented(), Output: t.text(), Result: t.result(),
	}
	return block
}

// use describes the call for rules, or is nil where it is not understood.
func (t *toolCall) use() *deck.Use {
	use := &deck.Use{Folder: t.dir, Targets: t.paths()}
	switch t.kind {
	case sdk.ToolKindExecute:
		use.Kind, use.Targets, use.Workdir = deck.UseShell, []string{t.command()}, cmp.Or(t.fields.Workdir, t.fields.Cwd)
		if t.mayRunElsewhere() {
			use.Beyond = "it may run in another folder"
		}
	case sdk.ToolKindEdit, sdk.ToolKindDelete, sdk.ToolKindMove:
		if use.Kind = deck.UseEdit; t.kind != sdk.ToolKindEdit || t.diff == "" {
			use.Beyond = "the agent does not show the change"
		}
	case sdk.ToolKindRead:
		use.Kind = deck.UseRead
	case sdk.ToolKindSearch:
		use.Kind, use.Beyond = deck.UseRead, deck.Searches
	case sdk.ToolKindFetch:
		use.Kind, use.Targets = deck.UseFetch, []string{t.fields.URL}
		if t.gemini && t.fields.URL == "" {
			use.Targets, use.Beyond = addressesIn(t.title), "the agent may not show every address"
		}
	default:
		use.Kind, use.Targets, use.Beyond = deck.UseMCP, []string{t.mcp}, "the agent may not show its arguments"
	}
	if len(use.Targets) == 0 || use.Targets[0] == "" {
		return nil
	}
	return use
}

func textOf(content sdk.ContentBlock) string {
	switch {
	case content.Text != nil:
		return content.Text.Text
	case content.ResourceLink != nil:
		return content.ResourceLink.Uri
	}
	return ""
}
