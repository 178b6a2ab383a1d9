package responses

import (
	"crypto/rand"
	"fmt"
	"strings"

	"deckd/bench/model"
)

type call struct {
	model.Action // which makes it one
	tool         string
	input        any
}

// Call uses any of Codex's tools. A string is free-form input.
func Call(tool string, input any) model.Action { return call{tool: tool, input: input} }

// Sandboxed runs a command without asking.
func Sandboxed(command string) model.Action { return Call("exec_command", object{"cmd": command}) }

func (r request) output(action model.Action) object {
	switch action := action.(type) {
	case model.Say:
		return object{"type": "message", "id": "msg_" + rand.Text(), "role": "assistant", "content": []object{{"type": "output_text", "text": action}}}
	case model.Shell:
		return r.use("exec_command", object{
			"cmd": action, "sandbox_permissions": "require_escalated", "justification": "Run a scripted command", "yield_time_ms": 30_000,
		})
	case model.Write:
		return r.patch("Add File: " + action.Path + "\n" + marked("+", action.Text))
	case model.Edit:
		return r.patch("Update File: " + action.Path + "\n@@\n" + marked("-", action.Old) + marked("+", action.New))
	case model.Ask:
		return r.ask(action)
	case model.Delegate:
		name := strings.ToLower(strings.ReplaceAll(action.Name, " ", "_"))
		return r.use("spawn_agent", object{"task_name": name, "fork_turns": "none", "message": action.Script.Cue})
	case model.Tool:
		return r.use(action.Name, action.Input)
	case call:
		return r.use(action.tool, action.input)
	}
	panic(fmt.Sprintf("Codex has no tool for %T", action))
}

func marked(mark, text string) string {
	return mark + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+mark) + "\n"
}

func (r request) patch(change string) object {
	return r.use("apply_patch", "*** Begin Patch\n*** "+change+"*** End Patch")
}

// ask waits for the answer only where Codex offers the tool that does.
func (r request) ask(asked model.Ask) object {
	var blocking, async []object
	for i, question := range asked {
		var options []object
		for _, label := range question.Options {
			options = append(options, object{"label": label, "description": "Take " + label})
		}
		blocking = append(blocking, object{"id": fmt.Sprint("q", i), "header": fmt.Sprint("Part ", i+1), "question": question.Text, "options": options})
		async = append(async, object{"title": question.Text, "options": question.Options})
	}
	if _, ok := r.offers("request_user_input"); ok {
		return r.use("request_user_input", object{"questions": blocking})
	}
	return r.use("request_user_input_async", object{"questions": async})
}

// use calls a tool. Current models reach most of them through JavaScript.
func (r request) use(name string, input any) object {
	namespace, direct := r.offers(name)
	if _, scripts := r.offers("exec"); scripts && !direct {
		return r.use("exec", fmt.Sprintf("// @exec: {\"yield_time_ms\": 120000}\ntext(await tools.%s(%s));", name, model.JSON(input)))
	}
	item := object{"type": "function_call", "id": "fc_" + rand.Text(), "call_id": "call_" + rand.Text(), "name": name}
	if namespace != "" {
		item["namespace"] = namespace
	}
	if text, freeForm := input.(string); freeForm {
		item["type"], item["input"] = "custom_tool_call", text
	} else {
		item["arguments"] = model.JSON(input)
	}
	return item
}
