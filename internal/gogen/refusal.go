package gogen

import (
	"fmt"
	"go/token"
)

// A Refusal says where Go code leaves the subset that can be translated, and
// how to get round it.
type Refusal struct {
	Position token.Position
	Problem  string
	Advice   string
}

func (r *Refusal) Error() string {
	if r.Advice == "" {
		return fmt.Sprintf("%s: %s", r.Position, r.Problem)
	}
	return fmt.Sprintf("%s: %s; %s", r.Position, r.Problem, r.Advice)
}

// refuse abandons the translation of one marked function. [attempt] is where it ends up.
func (p *program) refuse(pos token.Pos, problem, advice string) {
	panic(&Refusal{p.fset.Position(pos), problem, advice})
}

// attempt runs translate, and returns the refusal that stopped it, if one did.
func attempt(translate func()) (refusal *Refusal) {
	defer func() {
		if r := recover(); r != nil {
			var ok bool
			if refusal, ok = r.(*Refusal); !ok {
				panic(r)
			}
		}
	}()
	translate()
	return nil
}

// A feature is a part of Go that a device cannot run.
type feature struct{ name, advice string }

var (
	noMaps       = feature{"maps", "use an array as a lookup table, or a switch"}
	noStrings    = feature{"strings", "use an array of bytes, or numbers as codes"}
	noChannels   = feature{"channels", "return the value, or write it to a slice in a //clove:index function"}
	noInterfaces = feature{"interfaces", "use a concrete type, or a type parameter"}
	noClosures   = feature{"closures and function values", "declare a top-level function, and call it by name with what it needs as arguments"}
	noAllocation = feature{"allocations", "declare a variable or an array of fixed size"}
	noGoroutines = feature{"goroutines", "call the function directly: the device already runs many elements at once"}
	noDefer      = feature{"defer and recover", "make the call before each return"}
	noGoto       = feature{"goto statements", "use a labelled break or continue"}
	noVariadics  = feature{"variadic functions", "take a fixed number of arguments, or an array"}
	noNil        = feature{"nil pointers and slices", "give the variable its target where it is declared"}
	noUnsafe     = feature{"unsafe pointers", "use math.Float32bits and its kin to reinterpret bits"}
	noPrinting   = feature{"print and println", "return the value, or call the function from a Go test and print there"}
	noEmptyTypes = feature{"types of size zero", "give the type at least one element or field"}
	noReferences = feature{"pointers and slices inside other values or as results", "hold the value itself or an index, and pass pointers and slices as arguments"}
)

func (p *program) unsupported(pos token.Pos, f feature) {
	p.refuse(pos, f.name+" cannot run on a device", f.advice)
}
