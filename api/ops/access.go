package ops

import (
	"net/http"
	"slices"
	"strings"

	"deckd/actors/deck"
)

// Admits reports whether a known caller may call the operation: an agent by its role, and anyone else by scope.
func (s *Spec) Admits(caller deck.Principal) bool {
	if caller.Role != "" {
		return s.Agent || slices.Contains(s.Roles, caller.Role)
	}
	return !s.OnlyRoles && caller.Scope.Includes(s.Scope)
}

// Bearer returns the token in an Authorization header.
func Bearer(authorization string) string {
	scheme, token, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(token)
}

// StatusOf gives each refusal its HTTP status.
var StatusOf = map[deck.Code]int{
	deck.Invalid:      http.StatusBadRequest,
	deck.Unauthorized: http.StatusUnauthorized,
	deck.Forbidden:    http.StatusForbidden,
	deck.NotFound:     http.StatusNotFound,
	deck.Conflict:     http.StatusConflict,
	deck.TooLarge:     http.StatusRequestEntityTooLarge,
	deck.TooMany:      http.StatusTooManyRequests,
	deck.Unavailable:  http.StatusServiceUnavailable,
	deck.Internal:     http.StatusInternalServerError,
}
