package api

import "fmt"

// Code is a stable name for a kind of refusal.
type Code string

// The kinds of refusal.
const (
	Invalid      Code = "invalid"
	Unauthorized Code = "unauthorized"
	NotFound     Code = "not_found"
	Conflict     Code = "conflict"
	Unavailable  Code = "unavailable"
	Internal     Code = "internal"
)

// Error is the body of every reply that is not a success.
type Error struct {
	Code Code `json:"code"`
	// Message says what failed and what to do.
	Message string `json:"error"`
}

func (e *Error) Error() string { return e.Message }

// Errorf makes a refusal.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}
