package nd

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"
)

// Error is a mistake found while an expression was being built, such as shapes
// that do not broadcast. The expression carries it, as does all that is built
// on that expression, until an evaluation or Err returns it.
type Error struct {
	Func string // the function that was called, such as "nd.Add"
	File string // where it was called from
	Line int
	Err  error // the cause
}

// Error returns a message such as
// "nd.Add: shapes (3, 4) and (5) do not broadcast (main.go:41)".
func (e *Error) Error() string {
	return fmt.Sprintf("%s: %v (%s:%d)", e.Func, e.Err, path.Base(e.File), e.Line)
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

// Invalid returns an expression that carries err. It lets a function that
// builds expressions report a mistake the way those of this package do.
func Invalid(err error) Expr {
	if err == nil {
		err = errNoValue
	}
	return Expr{err: err}
}

var errNoValue = errors.New("an operand is nil or the zero Expr")

// fail returns an expression that carries a new mistake.
func fail(cause error) Expr { return Expr{err: locate(cause)} }

func failf(format string, args ...any) Expr { return fail(fmt.Errorf(format, args...)) }

const modulePath = "github.com/clove/clove/"

// locate finds, on the stack, the call by which the user's code entered the
// library. So a function that is built from others is blamed by its own name,
// and an expression without mistakes pays nothing for it.
func locate(cause error) *Error {
	located := &Error{Func: "nd", Err: cause}
	var stack [64]uintptr
	frames := runtime.CallersFrames(stack[:runtime.Callers(2, stack[:])])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		name, ours := strings.CutPrefix(frame.Function, modulePath)
		located.File, located.Line = frame.File, frame.Line
		if !ours || strings.HasPrefix(name, "examples/") || strings.HasSuffix(frame.File, "_test.go") {
			break
		}
		located.Func = plainName.Replace(name)
	}
	return located
}

var plainName = strings.NewReplacer("[...]", "", "(*Array).", "", "Expr.", "", "(*", "", ")", "")
