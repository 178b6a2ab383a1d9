package deck

import (
	"errors"
	"fmt"
)

// Code classifies an error for callers that branch on it.
type Code string

// The error codes.
const (
	Invalid      Code = "invalid"
	Unauthorized Code = "unauthorized"
	Forbidden    Code = "forbidden"
	NotFound     Code = "not_found"
	Conflict     Code = "conflict"
	TooLarge     Code = "too_large"
	TooMany      Code = "too_many"
	Unavailable  Code = "unavailable"
	Internal     Code = "internal"
)

// Values lists every code.
func (Code) Values() []Code {
	return []Code{Invalid, Unauthorized, Forbidden, NotFound, Conflict, TooLarge, TooMany, Unavailable, Internal}
}

// Error is a refusal, and the body of every response that is not a success.
type Error struct {
	Code    Code     `json:"code"`
	Message string   `json:"error"`
	Request *Request `json:"request,omitempty" doc:"When an answer comes too late: how the request was settled."`
}

func (e *Error) Error() string { return e.Message }

// Errorf makes an Error.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// CodeOf returns the code of the Error in err's chain, or Internal.
func CodeOf(err error) Code {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return Internal
}
