package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"strconv"
	"strings"
	"time"
	"unicode"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"deckd/actors/deck"
	"deckd/api/client"
	"deckd/api/ops"
	"deckd/api/schema"
)

// patience bounds a call, unless its operation is patient.
const patience = 15 * time.Second

func isTool(op *ops.Spec) bool { return op.Tool || op.Roles != nil }

func toolsOf(caller deck.Principal) []*sdk.Tool {
	tools := []*sdk.Tool{}
	for _, op := range ops.All() {
		if isTool(op) && op.Admits(caller) {
			tools = append(tools, describe(op, caller.Role != ""))
		}
	}
	return tools
}

func describe(op *ops.Spec, forAgent bool) *sdk.Tool {
	var name strings.Builder
	for _, letter := range op.Name {
		if unicode.IsUpper(letter) {
			name.WriteByte('_')
		}
		name.WriteRune(unicode.ToLower(letter))
	}
	return &sdk.Tool{
		Name: name.String(), Description: op.Doc, InputSchema: schema.Input(op, forAgent),
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: op.Method == http.MethodGet, OpenWorldHint: new(false)},
	}
}

// handler gives a refusal as the tool's result, where the model reads it.
func handler(deckd *client.Client, op *ops.Spec) sdk.ToolHandler {
	return func(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		text, err := call(ctx, deckd, op, request.Params.Arguments)
		switch {
		case errors.Is(err, client.ErrUnreachable):
			text = client.ErrUnreachable.Error()
		case errors.Is(err, context.DeadlineExceeded):
			text = "deckd did not answer in time; a change may still have taken effect"
		case err != nil:
			text = err.Error()
		}
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}, IsError: err != nil}, nil
	}
}

func call(ctx context.Context, deckd *client.Client, op *ops.Spec, arguments json.RawMessage) (string, error) {
	in, err := input(op, arguments)
	if err != nil {
		return "", fmt.Errorf("bad arguments: %s", deck.Line(err.Error(), deck.SummaryLimit))
	}
	if !op.Patient {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, patience)
		defer cancel()
	}
	out := reflect.New(op.Out).Interface()
	if err := deckd.Perform(ctx, op, in, out); err != nil {
		return "", err
	}
	return compact(gist(op, out))
}

// input sorts a tool's arguments into the operation's parameters and its body.
func input(op *ops.Spec, arguments json.RawMessage) (any, error) {
	var members map[string]json.RawMessage
	if len(arguments) > 0 {
		if err := json.Unmarshal(arguments, &members); err != nil {
			return nil, err
		}
	}
	in := reflect.New(op.In)
	for _, field := range reflect.VisibleFields(op.In) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if value, given := members[name]; given {
			members[name] = numbersAsText(value, field.Type)
		}
	}
	for _, param := range op.Params {
		if value, given := members[param.Name]; given {
			if err := json.Unmarshal(numbersAsText(value, param.Field.Type), in.Elem().FieldByIndex(param.Field.Index).Addr().Interface()); err != nil {
				return nil, fmt.Errorf("%s: %w", param.Name, err)
			}
			delete(members, param.Name)
		}
	}
	body, _ := json.Marshal(members) // They were decoded from JSON.
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(in.Interface())
	return in.Elem().Interface(), err
}

// numbersAsText quotes a number, or a list of them, where text is wanted: models write the id of task 7 as 7.
func numbersAsText(value json.RawMessage, wanted reflect.Type) json.RawMessage {
	if wanted.Kind() == reflect.Pointer {
		wanted = wanted.Elem()
	}
	var number json.Number
	var items []json.RawMessage
	switch {
	case wanted.Kind() == reflect.String && json.Unmarshal(value, &number) == nil && number != "":
		return strconv.AppendQuote(nil, number.String())
	case wanted.Kind() == reflect.Slice && json.Unmarshal(value, &items) == nil:
		for i, item := range items {
			items[i] = numbersAsText(item, wanted.Elem())
		}
		value, _ = json.Marshal(items) // They were decoded from JSON.
	}
	return value
}
