package codex

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
)

// Tools go by the names that Codex gives its hooks, on every route.
const (
	shellTool    = "Bash"
	patchTool    = "apply_patch"
	questionTool = "request_user_input"
)

func mcpTool(server, tool string) string { return "mcp__" + server + "__" + tool }

func newCall(id, tool, summary string, activity deck.Activity) *deck.Call {
	return &deck.Call{
		ID: deck.Clip(id, deck.NameLimit), Tool: deck.Line(tool, deck.NameLimit),
		Summary: deck.Line(summary, deck.SummaryLimit), Activity: activity,
	}
}

func patchCall(id string, files []string, cwd string) *deck.Call {
	return newCall(id, patchTool, listFiles(files, cwd), deck.Editing).Editing(cwd, files...)
}

// itemCall returns nil for an item that is no tool call.
func itemCall(item *appserver.Item, cwd string) (call *deck.Call, known bool) {
	switch item.Type {
	case "commandExecution":
		activity := deck.Reading
		if len(item.CommandActions) == 0 || slices.Contains(item.CommandActions, struct{ Type string }{"unknown"}) {
			activity = deck.Running
		}
		return newCall(item.ID, shellTool, unwrap(item.Command), activity), true
	case "fileChange":
		return patchCall(item.ID, changedFiles(item.Changes), cwd), true
	case "mcpToolCall":
		return newCall(item.ID, mcpTool(item.Server, item.Tool), "", deck.Running), true
	case "dynamicToolCall":
		return newCall(item.ID, item.Tool, "", deck.Running), true
	case "collabAgentToolCall":
		// Not Delegating: these subagents outlive an interruption of the call that waits for them.
		return newCall(item.ID, item.Tool, "", deck.Thinking), true
	case "webSearch":
		return newCall(item.ID, "web_search", item.Query, deck.Reading), true
	case "imageView":
		return newCall(item.ID, "view_image", item.Path, deck.Reading), true
	case "imageGeneration", "sleep":
		return newCall(item.ID, item.Type, "", deck.Running), true
	case "reasoning", "hookPrompt", "functionCallOutput", "subAgentActivity", "enteredReviewMode", "exitedReviewMode":
		return nil, true
	}
	return nil, false
}

func ended(call deck.Call, status string, millis int) *deck.Call {
	call.Result = cmp.Or(map[string]deck.Result{"failed": deck.Failed, "declined": deck.NotRun}[status], deck.Succeeded)
	call.Millis = max(millis, 0)
	return &call
}

// unwrap takes a command out of the shell call that Codex puts around it. Anything but plain words stays as it is.
func unwrap(command string) string {
	if len(command) > 4*deck.DetailLimit || !strings.HasPrefix(command, "/") {
		return command
	}
	var words []string
	for word, err := range syntax.NewParser().WordsSeq(strings.NewReader(command)) {
		if err != nil || !isPlain(word.Parts) {
			return command
		}
		fields, err := expand.Fields(new(expand.Config), word)
		if words = append(words, fields...); err != nil {
			return command
		}
	}
	if script, ok := shellScript(words); ok {
		return script
	}
	return command
}

func isPlain(parts []syntax.WordPart) bool {
	return !slices.ContainsFunc(parts, func(part syntax.WordPart) bool {
		switch part := part.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
			return false
		case *syntax.DblQuoted:
			return !isPlain(part.Parts)
		}
		return true
	})
}

// shellScript knows only the system's shells. The model may name any program as its shell, and that must stay in sight.
func shellScript(words []string) (script string, ok bool) {
	if len(words) != 3 || words[1] != "-lc" && words[1] != "-c" {
		return "", false
	}
	folder, name := path.Split(words[0])
	return words[2], slices.Contains([]string{"bash", "zsh", "sh"}, name) &&
		slices.Contains([]string{"/bin/", "/usr/bin/", "/usr/local/bin/", "/opt/homebrew/bin/", "/run/current-system/sw/bin/"}, folder)
}

func changedFiles(changes []appserver.Change) (files []string) {
	for _, change := range changes {
		if files = append(files, change.Path); change.Kind.MovePath != "" {
			files = append(files, change.Kind.MovePath)
		}
	}
	return files
}

func listFiles(files []string, cwd string) string {
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = deck.Within(cwd, file)
	}
	return strings.Join(names, ", ")
}

func unifiedDiff(changes []appserver.Change, cwd string) string {
	var diff strings.Builder
	for _, change := range changes {
		from, to := deck.Line(deck.Within(cwd, change.Path), deck.PathLimit), deck.Line(deck.Within(cwd, cmp.Or(change.Kind.MovePath, change.Path)), deck.PathLimit)
		hunks, text := "", deck.Clip(change.Diff, 2*deck.DetailLimit)
		switch change.Kind.Type {
		case "add":
			from, hunks = "/dev/null", hunksBetween("", text)
		case "delete":
			to, hunks = "/dev/null", hunksBetween(text, "")
		default:
			hunks = strings.TrimSuffix(text, "\n") + "\n"
		}
		fmt.Fprintf(&diff, "--- %s\n+++ %s\n%s", from, to, hunks)
	}
	return diff.String()
}

func hunksBetween(before, after string) string {
	return strings.TrimPrefix(udiff.Unified("", "", before, after), "--- \n+++ \n")
}
