package cdecl

import (
	"slices"
	"strings"
)

// A piece is a directive, or all the code between two.
type piece struct {
	Directive
	isDirective bool
}

func pieces(code string) []piece {
	var list []piece
	at := 0
	for _, d := range Directives(code) {
		list = append(list, piece{Directive{Start: at, End: d.Start}, false}, piece{d, true})
		at = d.End
	}
	return append(list, piece{Directive{Start: at, End: len(code)}, false})
}

// A block is what stands between braces at the top level.
type block struct {
	// before has the tokens since the last declaration.
	before []string
	inside []string
	places [][2]int
}

// isFunction tells a body from a struct whose braces follow an attribute or a macro.
func (b *block) isFunction() bool {
	has := func(token string) bool { return slices.Contains(b.inside, token) }
	head, depth := b.before, 0
	for len(head) > 1 && (depth > 0 || head[len(head)-1] == ")") {
		depth += map[string]int{")": 1, "(": -1}[head[len(head)-1]]
		if head = head[:len(head)-1]; depth == 0 {
			head = head[:len(head)-1] // the name before the parentheses
		}
	}
	if len(head) > 0 && slices.Contains([]string{"struct", "union", "enum"}, head[len(head)-1]) {
		return false
	}
	return b.follows(")") && (slices.Contains(b.before, "void") || has("return") || has(";") && has("="))
}

func (b *block) follows(token string) bool {
	return len(b.before) > 0 && b.before[len(b.before)-1] == token
}

// Outline empties the functions of OpenCL C that has no comments. Directives stay.
func Outline(code string) string { return emptied(code, (*block).isFunction) }

// emptied blanks the chosen blocks. If the braces do not pair off, it changes nothing.
func emptied(code string, chosen func(*block) bool) string {
	type branch struct {
		depth int
		never bool
	}
	var branches []branch
	var blocks []*block
	var before []string
	depth := 0
	for _, p := range pieces(code) {
		switch last := len(branches) - 1; {
		case strings.HasPrefix(p.Word, "if"):
			branches = append(branches, branch{depth, p.Word == "if" && p.Operand == "0"})
		case last < 0:
		case strings.HasPrefix(p.Word, "el"):
			// Each branch may open the same function.
			depth, branches[last].never = branches[last].depth, false
		case p.Word == "endif":
			branches = branches[:last]
		}
		if p.isDirective || slices.ContainsFunc(branches, func(b branch) bool { return b.never }) {
			continue
		}
		for _, m := range Token.FindAllStringIndex(code[p.Start:p.End], -1) {
			token := code[p.Start+m[0] : p.Start+m[1]]
			if token == "}" {
				if depth--; depth < 0 {
					return code
				}
			}
			switch {
			case depth > 0:
				b := blocks[len(blocks)-1]
				b.inside, b.places = append(b.inside, token), append(b.places, [2]int{p.Start + m[0], p.Start + m[1]})
			case token == "{":
				blocks, before = append(blocks, &block{before: before}), nil
			case token == ";":
				before = nil
			default:
				before = append(before, token)
			}
			if token == "{" {
				depth++
			}
		}
	}
	if depth != 0 {
		return code
	}
	text := []byte(code)
	for _, b := range blocks {
		if chosen(b) {
			for _, place := range b.places {
				copy(text[place[0]:], strings.Repeat(" ", place[1]-place[0]))
			}
		}
	}
	return string(text)
}

// Quote has the compiler's own preprocessor work on a source without comments. It returns
// OpenCL C that defines the string clove_text, for [Unquote]. A source that has neither macros
// nor branches needs no compiler, and Quote returns its code.
func Quote(code string) (text string, needsCompiler bool) {
	// Constant memory is small, so functions and tables are left out.
	code = emptied(code, func(b *block) bool { return b.isFunction() || b.follows("=") })
	var plain, quoted strings.Builder
	// Parentheses keep the commas in one argument: OpenCL C has no variadic macros.
	quoted.WriteString("#define CLOVE_STRING(x) #x\n#define CLOVE_QUOTE(x) CLOVE_STRING(x)\nconstant char clove_text[] = \"\"\n")
	for _, p := range pieces(code) {
		piece := code[p.Start:p.End]
		switch {
		case p.Word == "line", strings.TrimSpace(piece) == "":
		case p.Word == "pragma" && !strings.Contains(p.Operand, "_macro"):
		case p.isDirective:
			quoted.WriteString(piece + "\n")
			needsCompiler = true
		default:
			plain.WriteString(piece)
			depth, lowest := 0, 0
			for _, token := range Token.FindAllString(piece, -1) {
				switch token {
				case "(":
					depth++
				case ")":
					depth--
					lowest = min(lowest, depth)
				}
			}
			quoted.WriteString("CLOVE_QUOTE(" + strings.Repeat("(", 1-lowest) + " clove_from " + piece + "\nclove_to " + strings.Repeat(")", 2+depth-lowest) + "\n")
		}
	}
	if !needsCompiler {
		return plain.String(), false
	}
	return quoted.String() + ";\n", true
}

// Unquote returns the code in the string that [Quote] defines.
func Unquote(text string) string {
	var code strings.Builder
	for _, part := range strings.Split(text, "clove_from")[1:] {
		piece, _, _ := strings.Cut(part, "clove_to ")
		code.WriteString(piece)
	}
	return code.String()
}
