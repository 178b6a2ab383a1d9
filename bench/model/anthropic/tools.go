package anthropic

import (
	"crypto/rand"
	"fmt"
	"regexp"

	"deckd/bench/model"
)

// planFile finds where Claude Code, in plan mode, tells the model to write.
var planFile = regexp.MustCompile(`/\S+/plans/\S+\.md`)

func (r request) block(action model.Action) object {
	switch action := action.(type) {
	case model.Say, model.Stream:
		return object{"type": "text", "text": action}
	case model.Shell:
		return use("Bash", object{"command": action, "description": "Run a scripted command"})
	case model.Read:
		return use("Read", object{"file_path": action})
	case model.Write:
		return use("Write", object{"file_path": action.Path, "content": action.Text})
	case model.Edit:
		return use("Edit", object{"file_path": action.Path, "old_string": action.Old, "new_string": action.New})
	case model.Ask:
		return use("AskUserQuestion", object{"questions": questions(action)})
	case model.DraftPlan:
		draft := model.Write{Text: string(action)}
		for _, message := range r.Messages {
			if path := planFile.FindString(message.Content.text()); path != "" {
				draft.Path = path
			}
		}
		return r.block(draft)
	case model.ProposePlan:
		return use("ExitPlanMode", object{})
	case model.Tool:
		return use(action.Name, action.Input)
	case model.Delegate:
		return use("Agent", object{"subagent_type": "general-purpose", "description": action.Name, "prompt": action.Script.Cue})
	}
	panic(fmt.Sprintf("Claude Code has no tool for %T", action))
}

func use(tool string, input object) object {
	return object{"type": "tool_use", "id": "toolu_" + rand.Text(), "name": tool, "input": input}
}

func questions(asked model.Ask) (list []object) {
	for i, question := range asked {
		var options []object
		for _, label := range question.Options {
			options = append(options, object{"label": label, "description": "Take " + label})
		}
		list = append(list, object{
			"question": question.Text, "header": fmt.Sprint("Part ", i+1), "multiSelect": question.Multiple, "options": options,
		})
	}
	return list
}
