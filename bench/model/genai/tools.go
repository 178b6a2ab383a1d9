package genai

import (
	"fmt"

	"deckd/bench/model"
)

func part(action model.Action) object {
	if text, says := action.(model.Say); says {
		return object{"text": text}
	}
	name, arguments := tool(action)
	return object{"functionCall": object{"name": name, "args": arguments}}
}

func tool(action model.Action) (name string, arguments object) {
	switch action := action.(type) {
	case model.Shell:
		return "run_shell_command", object{"command": action, "description": "Run a scripted command"}
	case model.Read:
		return "read_file", object{"file_path": action}
	case model.Write:
		return "write_file", object{"file_path": action.Path, "content": action.Text}
	case model.Edit:
		return "replace", object{"file_path": action.Path, "old_string": action.Old, "new_string": action.New, "instruction": "Make a scripted edit"}
	case model.Ask:
		return "ask_user", object{"questions": questions(action)}
	case model.Tool:
		return action.Name, action.Input
	case model.Delegate:
		return "invoke_agent", object{"agent_name": "generalist", "prompt": action.Script.Cue}
	}
	panic(fmt.Sprintf("Gemini CLI has no tool for %T", action))
}

func questions(asked model.Ask) (list []object) {
	for i, question := range asked {
		options := []object{}
		for _, label := range question.Options {
			options = append(options, object{"label": label, "description": "Take " + label})
		}
		list = append(list, object{"question": question.Text, "header": fmt.Sprint("Part ", i+1), "type": "choice", "multiSelect": question.Multiple, "options": options})
	}
	return list
}
