package kernel

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/clove/clove/internal/codegen/skeleton"
)

// argumentMacros declares the arguments for the hooks, which use CLOVE_UNPACK to give them their own
// names. They have other names outside, where they could meet the skeleton's.
func (p *program) argumentMacros(checked bool) string {
	params := []string{"long clove_start", "long clove_step", "long clove_length"}
	pointer := func(name string) []string { return []string{"global uchar* " + name, "ulong " + name + "_offset"} }
	var unpack string
	var arrays []string
	bounds := []string{"global long* clove_failure"} // in the order of [call.boundsArgs]
	for i, param := range p.params {
		t, name := fmt.Sprint("clove_param", i), fmt.Sprint("clove_arg", i)
		if param.pointer {
			params, arrays, bounds = append(params, pointer(name)...), append(arrays, pointer(name)...), append(bounds, "ulong "+name+"_bytes")
			name = fmt.Sprintf("(global %s*)(%s + %[2]s_offset)", t, name)
		} else {
			params = append(params, t+" "+name)
		}
		if p.neighbours[i] != nil {
			bounds = append(bounds, fmt.Sprint("global uchar* clove_old", i))
		}
		if p.claims[i] != nil {
			bounds = append(bounds, fmt.Sprint("global uint* clove_claims", i))
		}
		unpack += fmt.Sprintf(" %s = %s;", param.declaration(t), name)
	}
	var text string
	if checked {
		params = append(params, bounds...)
		text = listMacros("CLOVE_BOUNDS_", slices.Concat([]string{"long clove_length", "long clove_here"}, arrays, bounds))
	}
	for i := range p.own {
		params = append(params, pointer(fmt.Sprint("clove_own", i))...)
	}
	return text + listMacros("CLOVE_", params) + "#define CLOVE_UNPACK" + unpack + "\n" +
		"#define CLOVE_OWN(type, n) ((global type*)(clove_own##n + clove_own##n##_offset))\n" +
		"#define CLOVE_PLACE clove_index clove_row, clove_index clove_column\n"
}

// listMacros defines PARAMS as some declarations, and ARGS as their names, after a prefix.
func listMacros(prefix string, params []string) string {
	names := make([]string, len(params))
	for i, declaration := range params {
		names[i] = declaration[strings.LastIndex(declaration, " ")+1:]
	}
	return fmt.Sprintf("#define %sPARAMS %s\n#define %[1]sARGS %[3]s\n", prefix, strings.Join(params, ", "), strings.Join(names, ", "))
}

// hooks wraps the code that was studied for a skeleton.
func (p *program) hooks(itemBytes int, v variant) skeleton.Hooks {
	if v.checked {
		return p.hooksOf(p.argumentMacros(true)+p.checkedCode(), itemBytes, v)
	}
	return p.hooksOf(p.head()+p.argumentMacros(false)+p.code, itemBytes, v)
}

func (p *program) hooksOf(source string, itemBytes int, v variant) skeleton.Hooks {
	step := "#define CLOVE_STEP 1\n"
	if v.stepped {
		step = "#define CLOVE_STEP clove_step\n"
	}
	// The user's macros end here, or one called count would break the skeleton. What they hid comes
	// back, since built-in functions are macros in some drivers.
	var save, restore strings.Builder
	for _, name := range slices.Sorted(maps.Keys(p.snippets)) {
		for _, match := range macroName.FindAllStringSubmatch(p.snippets[name], -1) {
			fmt.Fprintf(&save, "#pragma push_macro(%q)\n", match[1])
			fmt.Fprintf(&restore, "#undef %s\n#pragma pop_macro(%[1]q)\n", match[1])
		}
	}
	return skeleton.Hooks{Source: step + p.workarounds + save.String() + source + restore.String(), ItemBytes: itemBytes, Long: v.long}
}

// function returns a C function that ends with a snippet: an expression that it returns or, if the
// result is void, statements. The locals hide arguments with the same names.
func (p *program) function(result, signature, locals, snippet string) string {
	if result == "void" {
		// PyOpenCL's statements stand in a loop, so some end with continue.
		return p.enclose(result, signature, locals+" do {", snippet, "; } while (0); }}")
	}
	// A value of the wrong type is blamed on where it starts.
	return p.enclose(result, signature, locals+" return"+p.snippets.at(p.file(snippet), 0, "("), snippet, "); }}")
}

// enclose is function, with any code around the snippet. The closing ends two blocks.
func (p *program) enclose(result, signature, opening, snippet, closing string) string {
	return fmt.Sprintf("CLOVE_INLINE %s %s {\n    CLOVE_UNPACK\n    { %s%s", result, signature, opening,
		p.snippets.include(p.file(snippet), closing))
}

// indexLocals declares i, and the number of indices under a name.
func (p *program) indexLocals(length string) string {
	return "const long i = clove_start + (long)clove_column * CLOVE_STEP;" + p.offer("long", length, "clove_length")
}

// offer declares a constant, unless an argument or a macro has its name.
func (p *program) offer(typ, name, value string) string {
	if slices.ContainsFunc(p.params, func(param param) bool { return param.name == name }) {
		return ""
	}
	return fmt.Sprintf("\n#ifndef %s\n    const %s %[1]s = %[3]s;\n#endif\n", name, typ, value)
}
