// Package anthropic serves a scripted model as the Messages API, with Claude Code's tools.
package anthropic

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"

	"deckd/bench/model"
)

type object = map[string]any

// Handler answers an agent whose ANTHROPIC_BASE_URL points at it.
func Handler(scripted *model.Model) http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/messages", func(w http.ResponseWriter, r *http.Request) { respond(scripted, w, r) })
	routes.HandleFunc("POST /v1/messages/count_tokens", func(w http.ResponseWriter, _ *http.Request) {
		model.Send(w, http.StatusOK, object{"input_tokens": model.DefaultContext})
	})
	return routes
}

func respond(scripted *model.Model, w http.ResponseWriter, r *http.Request) {
	var asked request
	response, ok := scripted.Answer(w, r, &asked)
	if !ok {
		return
	}
	if response.Status != 0 {
		refuse(w, response.Status, model.Failure)
		return
	}
	// Split, so that a reader who misses one of the three counts gets the context wrong.
	used := scripted.Charge(response, response.Context-300, 200)
	reply := message{
		ID: "msg_" + rand.Text(), Type: "message", Role: "assistant", Model: asked.Model, StopReason: "end_turn",
		Usage: object{
			"input_tokens": used.Input, "cache_creation_input_tokens": used.CacheWrite, "cache_read_input_tokens": used.CacheRead, "output_tokens": used.Output,
			"cache_creation": object{"ephemeral_5m_input_tokens": used.CacheWrite, "ephemeral_1h_input_tokens": 0},
		},
	}
	for _, action := range response.Actions {
		block := asked.block(action)
		if reply.Content = append(reply.Content, block); block["type"] == "tool_use" {
			reply.StopReason = "tool_use"
		}
	}
	w.Header().Set("Request-Id", "req_"+rand.Text())
	if asked.Stream {
		stream(r.Context(), w, reply)
	} else {
		model.Send(w, http.StatusOK, reply)
	}
}

type message struct {
	ID         string   `json:"id"`
	Type       string   `json:"type"`
	Role       string   `json:"role"`
	Model      string   `json:"model"`
	Content    []object `json:"content"`
	StopReason string   `json:"stop_reason,omitempty"`
	Usage      object   `json:"usage"`
}

func stream(ctx context.Context, w http.ResponseWriter, reply message) {
	w.Header().Set("Content-Type", "text/event-stream")
	event := func(name string, fields object) {
		fields["type"] = name
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, model.JSON(fields))
	}
	head := reply
	head.Content, head.StopReason = []object{}, ""
	event("message_start", object{"message": head})
	for i, block := range reply.Content {
		text, input := block["text"], block["input"]
		if block["type"] == "text" {
			block["text"] = ""
		} else {
			block["input"] = object{}
		}
		event("content_block_start", object{"index": i, "content_block": block})
		say := func(piece string) {
			event("content_block_delta", object{"index": i, "delta": object{"type": "text_delta", "text": piece}})
		}
		switch text := text.(type) {
		case model.Say:
			say(string(text))
		case model.Stream:
			text(ctx, func(piece string) { say(piece); w.(http.Flusher).Flush() })
		default:
			event("content_block_delta", object{"index": i, "delta": object{"type": "input_json_delta", "partial_json": model.JSON(input)}})
		}
		event("content_block_stop", object{"index": i})
	}
	event("message_delta", object{"delta": object{"stop_reason": reply.StopReason}, "usage": reply.Usage})
	event("message_stop", object{})
}

func refuse(w http.ResponseWriter, status int, why string) {
	kind := "api_error"
	switch status {
	case http.StatusBadRequest:
		kind = "invalid_request_error"
	case http.StatusTooManyRequests:
		kind = "rate_limit_error"
	}
	model.Send(w, status, object{"type": "error", "error": object{"type": kind, "message": why}})
}
