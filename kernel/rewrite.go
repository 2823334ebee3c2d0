package kernel

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"
)

//go:embed kernels/bounds.cl
var boundsSource string

// rewriter puts the checks of bounds.cl into preprocessed code.
type rewriter struct {
	*program
	*usage
	// before and after are what goes round a token, and instead what replaces it.
	before, after, instead map[int]string
}

// checkedCode is the head and the hooks with a check at every access that [call.bind] does not make sure of.
func (p *program) checkedCode() string {
	r := rewriter{p, p.usage, map[int]string{}, map[int]string{}, map[int]string{}}
	checking := map[string]bool{}
	// An access that encloses another is wrapped later.
	numbers := make([]int, len(r.accesses))
	for n := range numbers {
		numbers[n] = n
	}
	size := func(a *access) int { return max(a.whole.to-a.whole.from, a.pointer.to-a.pointer.from+1) }
	slices.SortStableFunc(numbers, func(m, n int) int { return size(r.accesses[m]) - size(r.accesses[n]) })
	for _, n := range numbers {
		if a := r.accesses[n]; !a.foreign && (!a.covering || r.turns(a) != "") {
			checking[a.in.name] = true
			r.check(n, a)
		}
	}
	r.passBounds(checking)

	var text, restore strings.Builder
	text.WriteString(boundsSource)
	// The options' macros have been replaced once already.
	for _, name := range p.optionMacros {
		fmt.Fprintf(&text, "#pragma push_macro(%q)\n#undef %[1]s\n", name)
		fmt.Fprintf(&restore, "#pragma pop_macro(%q)\n", name)
	}
	fmt.Fprintf(&text, "#line 1 %q\n", p.file("checked"))
	for i := r.start; i < len(r.tokens); i++ {
		word, replaced := r.instead[i]
		if !replaced {
			word = r.at(i)
		}
		if directives := r.tokens[i].directives; directives != "" {
			text.WriteString("\n" + directives)
		}
		text.WriteString(r.before[i] + word + r.after[i] + " ")
		if oneOf(word, ";", "{", "}") {
			text.WriteByte('\n')
		}
	}
	return text.String() + "\n" + restore.String()
}

func (r rewriter) wrap(e extent, opening, closing string) {
	r.before[e.from], r.after[e.to-1] = opening+r.before[e.from], r.after[e.to-1]+closing
}

// giveUp is the statement that ends a function early.
func (r rewriter) giveUp(f *function) string {
	var result []string
	for i := f.head.from; i < f.head.to; i++ {
		switch word := r.at(i); {
		case word == "__attribute__" && r.at(i+1) == "(":
			i = r.partner[i+1]
		case !oneOf(word, "static", "inline", "__inline", "__inline__", "extern", "CLOVE_INLINE"):
			result = append(result, word)
		}
	}
	if len(result) > 0 && result[len(result)-1] == "void" {
		return "return"
	}
	return "return CLOVE_ZERO(" + strings.Join(result, " ") + ")"
}

// turns is the code that claims an element for an update, or turns a read to the copy of an array
// whose neighbours are written.
func (r rewriter) turns(a *access) (turns string) {
	for _, n := range a.arrays {
		if own := r.neighbours[n]; own != nil && r.readsNeighbour(a, own) {
			turns += fmt.Sprintf("CLOVE_OLD(%d, %s, %d) ", n, own.spell(), own.bytes)
		}
		if table := r.claims[n]; table != nil && a.update {
			turns += fmt.Sprintf("CLOVE_CLAIM(%d, %d, %d, %d, %s) ", n, table.bytes, slices.Index(table.members, a.member), len(table.members), r.giveUp(a.in))
		}
	}
	return turns
}

func (r rewriter) check(number int, a *access) {
	if a.arrays == nil {
		r.wrap(a.index, fmt.Sprintf("CLOVE_WITHIN(%d, %s, (%s), (", number, r.giveUp(a.in), r.text(a.pointer)), "))")
		return
	}
	tries := ""
	for _, n := range a.arrays {
		tries += fmt.Sprintf("CLOVE_TRY(%d) ", n)
	}
	opening := fmt.Sprintf("CLOVE_CHECKED(%s, %s, %s, %d, (", tries, r.turns(a), r.giveUp(a.in), a.count)
	switch {
	case a.index == extent{}:
		r.wrap(a.pointer, opening, "), 0)")
	case a.whole == extent{}: // vload4(k, p) becomes vload4(0, the address of p[4*k])
		r.wrap(a.index, "0, ({ const long clove_vector = (", ");")
		r.instead[a.index.to] = ""
		r.wrap(a.pointer, opening, fmt.Sprintf("), clamp(clove_vector, -(1L << 58), 1L << 58) * %d); })", a.stride))
	case a.reversed:
		r.instead[a.index.from-1], r.instead[a.index.to] = ") + (", ")), 0)"
		r.wrap(a.whole, "(*"+opening+"(", ")")
	default:
		r.instead[a.index.from-1], r.instead[a.index.to] = "), (", "))"
		r.wrap(a.whole, "(*"+opening, ")")
	}
}

// passBounds gives the arrays' bounds to the functions that have checks, and to all that call them.
func (r rewriter) passBounds(checking map[string]bool) {
	hooks := map[string]bool{}
	for _, f := range r.functions {
		if hooks[f.name] = f.isHook(r.usage.code); hooks[f.name] {
			here := "clove_start + (long)clove_column * CLOVE_STEP"
			if !strings.Contains(r.text(extent{f.head.to, f.body.from}), "clove_column") {
				here = "-1"
			}
			r.after[f.body.from-1] += " const long clove_here = " + here + "; (void)clove_here;"
		}
	}
	takes := func(name string) bool { return checking[name] && !hooks[name] }
	for grew := true; grew; {
		grew = false
		for _, f := range r.functions {
			if !checking[f.name] && slices.ContainsFunc(f.calls, takes) {
				checking[f.name], grew = true, true
			}
		}
	}
	for i, bodyEnd := r.start, 0; i < len(r.tokens); i++ {
		if r.at(i) == "{" {
			bodyEnd = max(bodyEnd, r.partner[i])
		}
		if !takes(r.at(i)) || r.at(i+1) != "(" {
			continue
		}
		list := "CLOVE_BOUNDS_PARAMS"
		if i < bodyEnd {
			list = "CLOVE_BOUNDS_ARGS"
		}
		if r.at(i+2) == "void" && r.at(i+3) == ")" {
			r.instead[i+2] = ""
		} else if r.at(i+2) != ")" {
			list += ","
		}
		r.after[i+1] += list
	}
}
