// Package completions serves a scripted model as the Chat Completions API, with opencode's tools.
package completions

import (
	"context"
	"fmt"
	"net/http"

	"deckd/actors/deck"
	"deckd/bench/model"
)

type object = map[string]any

// Handler answers an agent whose provider's base URL is the server's with /v1.
func Handler(scripted *model.Model) http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/chat/completions", func(w http.ResponseWriter, r *http.Request) { respond(scripted, w, r) })
	return routes
}

func respond(scripted *model.Model, w http.ResponseWriter, r *http.Request) {
	var asked request
	response, ok := scripted.Answer(w, r, &asked)
	if !ok {
		return
	}
	switch response.Status {
	case 0:
		// Part of the input is cached, so that a reader who misses one count gets the context wrong.
		asked.stream(r.Context(), w, response, scripted.Charge(response, response.Context/2, 0))
	case http.StatusUnauthorized:
		// As some gateways do, so that a test can see whether the key travels on.
		w.Header().Set("X-Rejected-Authorization", r.Header.Get("Authorization"))
		refuse(w, response.Status, model.Failure+" for "+r.Header.Get("Authorization"))
	default:
		w.Header().Set("Retry-After-Ms", "50")
		refuse(w, response.Status, model.Failure)
	}
}

func (r request) stream(ctx context.Context, w http.ResponseWriter, response model.Response, used deck.Tokens) {
	w.Header().Set("Content-Type", "text/event-stream")
	chunk := func(choice, usage object) {
		fmt.Fprintf(w, "data: %s\n\n", model.JSON(object{
			"id": "chatcmpl-scripted", "object": "chat.completion.chunk", "model": r.Model, "choices": []object{choice}, "usage": usage,
		}))
	}
	finish, calls := "stop", 0
	for _, action := range response.Actions {
		if stream, streams := action.(model.Stream); streams {
			stream(ctx, func(piece string) {
				chunk(object{"index": 0, "delta": object{"role": "assistant", "content": piece}}, nil)
				w.(http.Flusher).Flush()
			})
			continue
		}
		delta := object{"role": "assistant"}
		if text, says := action.(model.Say); says {
			delta["content"] = text
		} else {
			delta["tool_calls"] = []object{r.toolCall(calls, action)}
			finish, calls = "tool_calls", calls+1
		}
		chunk(object{"index": 0, "delta": delta}, nil)
	}
	chunk(object{"index": 0, "delta": object{}, "finish_reason": finish}, object{
		"prompt_tokens": response.Context, "completion_tokens": used.Output, "total_tokens": used.Sum(),
		"prompt_tokens_details": object{"cached_tokens": used.CacheRead}, "completion_tokens_details": object{"reasoning_tokens": model.ReasoningTokens},
	})
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func refuse(w http.ResponseWriter, status int, why string) {
	model.Send(w, status, object{"error": object{"type": "scripted_error", "message": why}})
}
