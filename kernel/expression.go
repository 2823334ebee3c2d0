package kernel

import (
	"regexp"
	"slices"
)

// C's grammar, as far as it takes to find where the operands of a subscript or a * begin and end.

var builtinType = regexp.MustCompile(`^(?:(?:u?(?:char|short|int|long)|half|float|double)\d*|void|bool|(?:un)?signed|struct|union|enum|\w+_t)$`)

// isCast reports whether the parenthesis at a place opens the name of a type.
func (n *names) isCast(open int) bool {
	if v := n.variables[open+1]; v != nil {
		return v.isType
	}
	first := n.at(open + 1)
	return (builtinType.MatchString(first) || slices.Contains(qualifiers, first)) && n.at(open-1) != "sizeof" ||
		oneOf(first, "__typeof__", "typeof")
}

// endsOperand reports whether an operand ends with the token at a place.
func (n *names) endsOperand(i int) bool {
	switch word := n.at(i); {
	case word == "":
		return false
	case word == ")":
		open := n.partner[i]
		return !n.isCast(open) && !oneOf(n.at(open-1), "if", "while", "for", "switch", "_Pragma")
	case word == "++", word == "--":
		return n.endsOperand(i - 1)
	case isName(word):
		if v := n.variables[i]; v != nil {
			return !v.isType
		}
		return oneOf(n.at(i-1), ".", "->") ||
			!slices.Contains(keywords, word) && !slices.Contains(qualifiers, word) && !builtinType.MatchString(word) && !oneOf(n.at(i-1), "struct", "union")
	default:
		return word == "]" || word[0] == '"' || word[0] == '\'' || word[0] >= '0' && word[0] <= '9' || word[0] == '.' && len(word) > 1
	}
}

// isPrefix reports whether the token at a place is a unary operator.
func (n *names) isPrefix(i int, operator string) bool {
	return n.at(i) == operator && !n.declarators[i] && !n.endsOperand(i-1) && !oneOf(n.at(i+1), ")", ",")
}

// postfixStart returns the start of the postfix expression, such as f(a).b[c], that ends at a place.
func (n *names) postfixStart(i int) int {
	for i > 0 {
		switch word := n.at(i); {
		case word == "++", word == "--":
			i--
		case word == "]", word == ")":
			if i = n.partner[i]; !n.endsOperand(i - 1) {
				return i
			}
			i--
		case oneOf(n.at(i-1), ".", "->"):
			i -= 2
		default:
			return i
		}
	}
	return 0
}

// unaryEnd returns the place after the unary expression, such as *(T)p[k], that starts at another.
func (n *names) unaryEnd(i int) int {
	for oneOf(n.at(i), "*", "&", "+", "-", "!", "~", "++", "--") || n.at(i) == "(" && n.isCast(i) {
		i = n.partner[i] + 1
	}
	if i >= len(n.tokens) || n.partner[i] < i {
		return i
	}
	for i = n.partner[i] + 1; ; {
		switch n.at(i) {
		case "[", "(", "++", "--":
			i = n.partner[i] + 1
		case ".", "->":
			if !isName(n.at(i + 1)) {
				return i
			}
			i += 2
		default:
			return i
		}
	}
}

// enclosed widens an expression to the parentheses round it, but not to those of a call or a statement.
func (n *names) enclosed(e extent) extent {
	for n.at(e.from-1) == "(" && n.partner[e.from-1] == e.to && !n.endsOperand(e.from-2) && !oneOf(n.at(e.from-2), "if", "while", "switch") {
		e = extent{e.from - 1, e.to + 1}
	}
	return e
}

// member widens an expression to the part of it that the fields and subscripts after it select.
func (n *names) member(e extent) extent {
	for {
		switch e = n.enclosed(e); {
		case n.at(e.to) == "[":
			e.to = n.partner[e.to] + 1
		case n.at(e.to) == "." && isName(n.at(e.to+1)):
			e.to += 2
		default:
			return e
		}
	}
}

// isAssigned reports whether an operator beside an expression changes it.
func (n *names) isAssigned(e extent) bool {
	return slices.Contains(assignments, n.at(e.to)) || (n.isPrefix(e.from-1, "++") || n.isPrefix(e.from-1, "--")) && !oneOf(n.at(e.to), "[", "->")
}
