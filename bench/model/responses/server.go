// Package responses serves a scripted model as OpenAI's Responses API, with Codex's tools.
package responses

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"deckd/bench/model"
)

type object = map[string]any

// Handler answers an agent whose provider's base URL is the server's /v1.
func Handler(scripted *model.Model) http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/responses", func(w http.ResponseWriter, r *http.Request) { respond(scripted, w, r) })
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

	w.Header().Set("Content-Type", "text/event-stream")
	event := func(name string, fields object) {
		fields["type"] = name
		fmt.Fprintf(w, "event: %s\ndata: %s\n\n", name, model.JSON(fields))
	}
	head := object{"id": "resp_" + rand.Text(), "model": asked.Model}
	event("response.created", object{"response": head})
	for i, action := range response.Actions {
		stream, streams := action.(model.Stream)
		if text, says := action.(model.Say); says {
			stream, streams = model.Timed(0, string(text)), true
		}
		if !streams {
			event("response.output_item.done", object{"output_index": i, "item": asked.output(action)})
			continue
		}
		item := asked.output(model.Say(""))
		event("response.output_item.added", object{"output_index": i, "item": item})
		w.(http.Flusher).Flush()
		var whole strings.Builder
		stream(r.Context(), func(piece string) {
			whole.WriteString(piece)
			event("response.output_text.delta", object{"output_index": i, "item_id": item["id"], "content_index": 0, "delta": piece})
			w.(http.Flusher).Flush()
		})
		item["content"] = asked.output(model.Say(whole.String()))["content"]
		event("response.output_item.done", object{"output_index": i, "item": item})
	}
	used := scripted.Charge(response, response.Context/2, 0)
	head["usage"] = object{
		"input_tokens": response.Context, "output_tokens": used.Output, "total_tokens": used.Sum(),
		"input_tokens_details": object{"cached_tokens": used.CacheRead}, "output_tokens_details": object{"reasoning_tokens": model.ReasoningTokens},
	}
	event("response.completed", object{"response": head})
}

func refuse(w http.ResponseWriter, status int, why string) {
	refusal := object{"type": "scripted_error", "message": why}
	// A 429 from a model that reports a plan's window is that window's limit.
	if reset := w.Header().Get("x-codex-primary-reset-at"); reset != "" && status == http.StatusTooManyRequests {
		refusal["type"], refusal["resets_at"] = "usage_limit_reached", json.Number(reset)
	}
	model.Send(w, status, object{"error": refusal})
}
