// Package genai serves a scripted model as the Gemini API, with Gemini CLI's tools.
package genai

import (
	"fmt"
	"net/http"
	"strings"

	"deckd/actors/deck"
	"deckd/bench/model"
)

type object = map[string]any

// Handler answers an agent whose GOOGLE_GEMINI_BASE_URL is the server's.
func Handler(scripted *model.Model) http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1beta/models/{call}", func(w http.ResponseWriter, r *http.Request) { respond(scripted, w, r) })
	return routes
}

func respond(scripted *model.Model, w http.ResponseWriter, r *http.Request) {
	name, method, _ := strings.Cut(r.PathValue("call"), ":")
	if method == "countTokens" {
		model.Send(w, http.StatusOK, object{"totalTokens": model.DefaultContext})
		return
	}
	response, ok := scripted.Answer(w, r, new(request))
	if !ok {
		return
	}
	if response.Status != 0 {
		model.Send(w, response.Status, object{"error": object{"code": response.Status, "message": model.Failure}})
		return
	}
	// Part of the input is cached, so that a reader who misses one count gets the context wrong.
	used := scripted.Charge(response, response.Context/2, 0)
	var parts []object
	if method != "streamGenerateContent" {
		for _, action := range response.Actions {
			parts = append(parts, part(action))
		}
		model.Send(w, http.StatusOK, last(name, used, parts))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	chunk := func(body object) {
		fmt.Fprintf(w, "data: %s\n\n", model.JSON(body))
		w.(http.Flusher).Flush()
	}
	for _, action := range response.Actions {
		stream, streams := action.(model.Stream)
		if !streams {
			parts = append(parts, part(action))
			continue
		}
		stream(r.Context(), func(piece string) {
			chunk(object{"modelVersion": name, "candidates": []object{{"content": content(append(parts, object{"text": piece}))}}})
			parts = nil
		})
	}
	chunk(last(name, used, parts))
}

func content(parts []object) object { return object{"role": "model", "parts": parts} }

// last ends a response. Its prompt count includes the cached tokens, and its candidates leave out the thoughts.
func last(name string, used deck.Tokens, parts []object) object {
	if len(parts) == 0 {
		parts = []object{{"text": ""}}
	}
	return object{
		"modelVersion": name, "candidates": []object{{"content": content(parts), "finishReason": "STOP"}},
		"usageMetadata": object{
			"promptTokenCount": used.Input + used.CacheRead, "cachedContentTokenCount": used.CacheRead, "totalTokenCount": used.Sum(),
			"candidatesTokenCount": used.Output - model.ReasoningTokens, "thoughtsTokenCount": model.ReasoningTokens,
		},
	}
}
