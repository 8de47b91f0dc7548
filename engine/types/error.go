package types

import (
	"fmt"
	"runtime/debug"
)

// Error is a fault in a user's statement, settings or data.
type Error struct {
	// Condition is Spark's name for the fault, such as DIVIDE_BY_ZERO.
	Condition string
	Message   string
	// Line and Column count from 1 in the user's text. They are 0 when the fault has no place there.
	Line, Column int
}

// Errorf returns an Error without a place.
func Errorf(condition, format string, args ...any) *Error {
	return &Error{Condition: condition, Message: fmt.Sprintf(format, args...)}
}

// At returns e placed at line and column, unless it has a place already.
func (e *Error) At(line, column int) *Error {
	if e.Line != 0 {
		return e
	}
	return &Error{Condition: e.Condition, Message: e.Message, Line: line, Column: column}
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("[%s] %s", e.Condition, e.Message)
	}
	return fmt.Sprintf("[%s] %s (line %d, column %d)", e.Condition, e.Message, e.Line, e.Column)
}

// CatchPanic makes a fault of ours an error in *err, not the end of the user's program. Defer it.
func CatchPanic(err *error) {
	if fault := recover(); fault != nil {
		*err = Errorf("INTERNAL_ERROR", "%v\n%s", fault, debug.Stack())
	}
}
