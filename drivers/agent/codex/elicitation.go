package codex

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"deckd/actors/deck"
	"deckd/drivers/agent/codex/appserver"
	"deckd/drivers/agent/jsonl"
)

// leaveEmpty is the choice for a field that the form does not require.
const leaveEmpty = "(leave empty)"

// proposeElicitation handles forms, and the approval of an MCP tool, which comes as a form without fields.
// A link to open or a check of the user's identity needs the terminal.
func proposeElicitation(r *appserver.Request) *proposal {
	if r.Mode != "form" {
		return nil
	}
	if len(r.RequestedSchema.Properties) > 0 {
		return proposeForm(r)
	}
	p := &proposal{request: deck.Request{Tool: mcpTool(r.ServerName, cmp.Or(r.Meta.Tool, "confirm")), Summary: r.Message}}
	if r.Meta.ApprovalKind == "mcp_tool_call" {
		p.action = deck.Digest(p.request.Tool, r.EnvironmentID, r.Message, string(r.Meta.Arguments))
		if r.Meta.Tool != "" {
			p.use = linkedUse(deck.UseMCP, r, strings.ReplaceAll(r.ServerName, "/", "_")+"/"+r.Meta.Tool)
		}
	}
	if isSet(r.Meta.Arguments) {
		p.request.Input = jsonl.Indented(r.Meta.Arguments)
	}
	for _, grant := range []deck.Grant{
		{ID: "session", Label: "Allow every use of this tool for this session"},
		{ID: "always", Label: "Allow every use of this tool from now on (saved in Codex's config.toml)"},
	} {
		if p.action != "" && bytes.Contains(r.Meta.Persist, []byte(`"`+grant.ID+`"`)) {
			p.request.Grants = append(p.request.Grants, grant)
		}
	}
	p.result = func(answer deck.Answer) (object, error) {
		result := elicited(answer, object{})
		if answer.Grant != "" {
			result["_meta"] = object{"persist": answer.Grant}
		}
		return result, nil
	}
	return p
}

func elicited(answer deck.Answer, content object) object {
	if answer.Decision != deck.Allow {
		return object{"action": "decline", "content": nil}
	}
	return object{"action": "accept", "content": content}
}

func proposeForm(r *appserver.Request) *proposal {
	fields := r.RequestedSchema.Properties
	names := slices.Sorted(maps.Keys(fields))
	questions := make([]deck.Question, len(names))
	for i, name := range names {
		field := fields[name]
		questions[i] = deck.Question{Text: cmp.Or(field.Description, field.Title, name), Header: cmp.Or(field.Title, name), Multiple: field.Type == "array"}
		for _, choice := range choices(field) {
			questions[i].Options = append(questions[i].Options, deck.Option{Label: choice.label})
		}
		if questions[i].Closed = len(questions[i].Options) > 0; slices.Contains(r.RequestedSchema.Required, name) {
			questions[i].Number = field.Type == "integer" || field.Type == "number"
		} else {
			questions[i].Options = append(questions[i].Options, deck.Option{Label: leaveEmpty})
		}
	}
	p := &proposal{request: questionRequest(mcpTool(r.ServerName, "form"), questions)}
	p.request.Summary, p.request.Description = cmp.Or(r.Message, p.request.Summary), r.Message
	p.result = func(answer deck.Answer) (object, error) {
		content := object{}
		for i, given := range answer.Answers {
			if given[0] == leaveEmpty && !slices.Contains(r.RequestedSchema.Required, names[i]) {
				continue
			}
			var fits bool
			if content[names[i]], fits = fieldValue(fields[names[i]], given); !fits {
				return nil, fmt.Errorf("the answer for %q does not fit the form; give it in the terminal", names[i])
			}
		}
		return elicited(answer, content), nil
	}
	return p
}

type choice struct {
	label string
	value any
}

func choices(field appserver.Field) (all []choice) {
	if field.Items != nil {
		field = *field.Items
	}
	if field.Type == "boolean" {
		return []choice{{"Yes", true}, {"No", false}}
	}
	for _, value := range field.Enum {
		all = append(all, choice{value, value})
	}
	for _, option := range slices.Concat(field.OneOf, field.AnyOf) {
		all = append(all, choice{cmp.Or(option.Title, option.Const), option.Const})
	}
	return all
}

func fieldValue(field appserver.Field, given []string) (value any, fits bool) {
	allowed := choices(field)
	var values []any
	for _, text := range given {
		i := slices.IndexFunc(allowed, func(c choice) bool { return c.label == text })
		switch {
		case i >= 0:
			values = append(values, allowed[i].value)
		case len(allowed) > 0:
			return nil, false
		case field.Type == "integer" && json.Unmarshal([]byte(text), new(int64)) != nil:
			return nil, false
		case field.Type == "integer" || field.Type == "number":
			var number json.Number
			if json.Unmarshal([]byte(text), &number) != nil || number == "" {
				return nil, false
			}
			values = append(values, number)
		default:
			values = append(values, text)
		}
	}
	if field.Type == "array" {
		return values, true
	}
	return values[0], true
}
