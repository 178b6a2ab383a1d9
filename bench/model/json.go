package model

import (
	"encoding/json"
	"fmt"
	"net/http"
)

// JSON encodes a value that a wire format has built, which cannot fail.
func JSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// Send responds with one JSON value.
func Send(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	fmt.Fprint(w, JSON(body))
}
