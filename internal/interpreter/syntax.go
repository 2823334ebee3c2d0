package interpreter

import "github.com/clove/clove/internal/base/cache"

// node is a piece of a parsed formula. Chains of operators and of suffixes are lists,
// so that the depth of the tree, and of the recursion over it, is only that of the nesting.
type node interface{ start() position }

func (p position) start() position { return p }

type (
	literalNode struct {
		position
		value value
	}
	nameNode struct {
		position
		name string
	}
	// sequenceNode is a tuple or a list.
	sequenceNode struct {
		position
		items []node
		list  bool
	}
	// sliceNode is start:stop:step. A part that is left out is nil.
	sliceNode struct {
		position
		parts [3]node
	}
	unaryNode struct {
		position
		operator string
		operand  node
	}
	// chainNode is operands joined by operators of one precedence.
	chainNode struct {
		position
		level precedence
		first node
		links []link
	}
	conditionalNode struct {
		position
		then, condition, otherwise node
	}
	// suffixedNode is an operand followed by attributes, calls and indices.
	suffixedNode struct {
		position
		operand  node
		suffixes []suffix
	}
)

type link struct {
	at       position
	operator string
	operand  node
}

// suffix is .attribute, [index] or, if it is neither, (arguments).
type suffix struct {
	at        position
	attribute string
	index     node
	arguments []argumentNode
}

type argumentNode struct {
	at      position
	keyword string
	value   node
}

// statement is an expression, which is assigned if there is a target. The operator is
// that of an assignment such as +=.
type statement struct {
	at            position
	target, value node
	operator      string
}

type precedence uint8

const (
	orLevel precedence = iota + 1
	andLevel
	notLevel
	comparisonLevel
	bitOrLevel
	bitXorLevel
	bitAndLevel
	shiftLevel
	sumLevel
	productLevel
	signLevel
	powerLevel
)

var precedences = map[string]precedence{
	"or": orLevel, "and": andLevel,
	"<": comparisonLevel, "<=": comparisonLevel, ">": comparisonLevel, ">=": comparisonLevel,
	"==": comparisonLevel, "!=": comparisonLevel,
	"|": bitOrLevel, "^": bitXorLevel, "&": bitAndLevel, "<<": shiftLevel, ">>": shiftLevel,
	"+": sumLevel, "-": sumLevel,
	"*": productLevel, "/": productLevel, "//": productLevel, "%": productLevel, "@": productLevel,
	"**": powerLevel,
}

// trees spares a loop the parsing of its formula, which can take longer than a GPU does to
// run it. Nothing changes a tree.
var trees = cache.Cache[[]statement]{Entries: 256, KeyBytes: 32 << 10}

// parsed is parse, with a memory for short texts.
func parsed(source string) []statement {
	const longest = 1 << 10
	if len(source) > longest {
		return parse(source)
	}
	if tree, ok := trees.Get([]byte(source)); ok {
		return tree
	}
	return trees.Add([]byte(source), parse(source))
}
