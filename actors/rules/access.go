package rules

import (
	"errors"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/actors/rules/match"
)

const readingAdvice = ". You may only read and search: with your tools for that, or with plain commands such as git diff, git log, git show, " +
	"cat, grep, rg and sed -n 1,80p, without redirections, variables or unquoted wildcards. Nobody will answer a question."

// JudgeAccess rules on a call by the access of a chat in a folder. The request is nil unless the call asks,
// and the use is nil for one that no rule can name. The ruling is empty where the access leaves it to rules and people.
func (r *Rules) JudgeAccess(access deck.Access, dir string, use *deck.Use, request *deck.Request) deck.Ruling {
	switch {
	case access == deck.ReadAccess:
		if err := onlyReads(use, request); err != nil {
			return deck.Ruling{Verdict: deck.RuleDenies, Access: access, Why: "deckd refused this call, since " + err.Error() + readingAdvice}
		}
		return deck.Ruling{Verdict: deck.RuleAllows, Access: access, Why: "it only reads"}
	case access == deck.EditAccess && request != nil && r.editsWithin(dir, use):
		return deck.Ruling{Verdict: deck.RuleAllows, Access: access, Why: "it edits its own folder"}
	}
	return deck.Ruling{}
}

func onlyReads(use *deck.Use, request *deck.Request) error {
	switch {
	case use == nil || len(use.Targets) == 0 || request != nil && (request.Danger || request.Clipped || use.Kind == deck.UseRead):
		return errors.New("it would need a person")
	case use.Kind == deck.UseShell:
		return match.OnlyReads(strings.Join(use.Targets, "\n"))
	case use.Kind == deck.UseRead, use.Kind == deck.UseMCP && slices.ContainsFunc(use.Targets, isOwnTool):
		return nil
	}
	return errors.New("it does more than read files")
}

func isOwnTool(target string) bool {
	server, _, _ := strings.Cut(target, "/")
	return server == deck.ToolsName || server == deck.SpareToolsName
}

// editsWithin is as careful as an allow rule: it follows links, and leaves git's files and the agents' settings to a person.
func (r *Rules) editsWithin(dir string, use *deck.Use) bool {
	if use == nil || use.Kind != deck.UseEdit {
		return false
	}
	_, parts, err := match.Parts(use, r.disk)
	folder := match.Locate(r.disk, dir).Dir
	return err == nil && !slices.ContainsFunc(parts, func(part match.Part) bool {
		_, inside := deck.Below(folder, part.Target)
		return !inside
	})
}
