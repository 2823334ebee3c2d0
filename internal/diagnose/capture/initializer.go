package capture

import (
	"regexp"
	"strings"

	"github.com/clove/clove/internal/driver/cdecl"
)

// initializer is the braces and the values of an initializer that are still to be read.
type initializer []string

var initializerToken = regexp.MustCompile(`[{}]|[^{}, ][^{},]*`)

// hasExcess reports whether an initializer without designators has more values than a type has room for.
// To a compiler that is only a warning, which not every driver can make an error.
func hasExcess(t cdecl.Type, text string) bool {
	rest := initializer(initializerToken.FindAllString(text, -1))
	return !strings.Contains(text, "=") && !rest.fill(t)
}

func (in *initializer) atEnd() bool { return len(*in) == 0 || (*in)[0] == "}" }

// fill reads the value of one object, whose braces may be left out as in C, and reports whether it fits.
func (in *initializer) fill(t cdecl.Type) bool {
	if in.atEnd() {
		return true
	}
	braced := (*in)[0] == "{"
	if braced {
		*in = (*in)[1:]
	}
	fits := true
	switch {
	case t.Unknown, t.Complex && !in.atEnd() && (*in)[0] == "{": // the compiler must judge
		*in = nil
	case t.Elem != nil:
		for i := 0; i < t.Len() && fits && !in.atEnd(); i++ {
			fits = in.fill(*t.Elem)
		}
	case t.Fields != nil:
		for i, f := range t.Fields {
			fits = fits && (t.Union && i > 0 || in.fill(f.Type))
		}
	case t.Lanes > 1 || braced:
		for range t.Lanes {
			fits = fits && in.fill(cdecl.Type{Lanes: 1})
		}
	default:
		*in = (*in)[1:]
	}
	if braced && len(*in) > 0 {
		fits, *in = fits && in.atEnd(), (*in)[1:]
	}
	return fits
}
