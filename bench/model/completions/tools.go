package completions

import (
	"crypto/rand"
	"fmt"

	"deckd/bench/model"
)

func (r request) toolCall(index int, action model.Action) object {
	name, arguments := tool(action)
	if name == "task" && r.backgrounds() {
		arguments["background"] = true
	}
	return object{"index": index, "id": "call_" + rand.Text(), "type": "function", "function": object{"name": name, "arguments": model.JSON(arguments)}}
}

func tool(action model.Action) (name string, arguments object) {
	switch action := action.(type) {
	case model.Shell:
		return "bash", object{"command": action, "description": "Run a scripted command"}
	case model.Read:
		return "read", object{"filePath": action}
	case model.Write:
		return "write", object{"filePath": action.Path, "content": action.Text}
	case model.Edit:
		return "edit", object{"filePath": action.Path, "oldString": action.Old, "newString": action.New}
	case model.Ask:
		return "question", object{"questions": questions(action)}
	case model.Tool:
		return action.Name, action.Input
	case model.Delegate:
		return "task", object{"subagent_type": "general", "description": action.Name, "prompt": action.Script.Cue}
	}
	panic(fmt.Sprintf("opencode has no tool for %T", action))
}

func questions(asked model.Ask) (list []object) {
	for i, question := range asked {
		options := []object{}
		for _, label := range question.Options {
			options = append(options, object{"label": label, "description": "Take " + label})
		}
		list = append(list, object{"question": question.Text, "header": fmt.Sprint("Part ", i+1), "multiple": question.Multiple, "options": options})
	}
	return list
}
