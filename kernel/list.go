package kernel

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/codegen/printer"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/driver/cdecl"
)

// List declares one list of lists, with items of the type T.
type List[T any] struct {
	// Name is a C identifier. The generate function adds an item with APPEND_<Name>(item).
	Name string
	// Type is the C type of the items. It may be left out if the Go type is a number.
	Type string
	// CountsOf, unless empty, names another list to which every object appends as many items as to
	// this one. This one is then not counted, and shares the other's starts.
	CountsOf string
	// RemoveEmpty leaves objects that have no items out of the starts.
	RemoveEmpty bool
}

// ListSpec is a [List] of any type.
type ListSpec interface{ describe() (list, error) }

type list struct {
	name, typ, countsOf string
	removeEmpty         bool
	counter             int // the list that is counted for this one
	check               func(p *program, number int) error
	allocate            func(c *cl.Context, n int) (closingMemory, error)
}

type closingMemory interface {
	cl.Memory
	Close() error
}

func (l List[T]) describe() (list, error) {
	t, err := cType[T](l.Type)
	return list{
		name: l.Name, typ: t, countsOf: l.CountsOf, removeEmpty: l.RemoveEmpty, check: checkType[T],
		allocate: func(c *cl.Context, n int) (closingMemory, error) { return cl.NewBuffer[T](c, n) },
	}, err
}

// Index is the type of the indices of a [ListBuilder].
type Index interface{ int32 | int64 }

// ListBuilder makes lists of lists: for each of a number of objects, a function appends any number
// of items to named lists. It is run twice, to count and then to write, and must append the same
// both times.
type ListBuilder[I Index] struct {
	program *program
	lists   []list
	passes  *variants[listPasses]
}

type listPasses struct {
	generate *skeleton.Map
	starts   *skeleton.Scan
}

// Each list has three of the kernel's own pointers, after the report.
const (
	listItems = 1 + iota
	listStarts
	listCounts
	ownPerList = 3
	// startsOwn is how many list_starts.cl has.
	startsOwn = 6
	maxLists  = 12
)

// NewListBuilder builds a list builder from OpenCL C that defines, as for PyOpenCL,
//
//	void generate(LIST_ARG_DECL USER_ARG_DECL index_type i) { … APPEND_name(item); … }
//
// It may define other functions with those macros, and call them with LIST_ARGS USER_ARGS. An item is
// evaluated only when it is written. The type index_type is I.
func NewListBuilder[I Index](q *cl.Queue, spec Spec, generate string, lists ...ListSpec) (*ListBuilder[I], error) {
	k := &ListBuilder[I]{}
	if err := k.describe(lists); err != nil {
		return finish(k, named(cmp.Or(spec.Name, "lists")), err)
	}
	l := layout{kind: "lists", snippets: map[string]string{"generate": generate}, own: max(1+ownPerList*len(lists), startsOwn)}
	var described []printer.SnippetList
	for n, list := range k.lists {
		l.types = append(l.types, list.typ)
		described = append(described, printer.SnippetList{
			Name: list.name, Items: ownPerList*n + listItems, Starts: ownPerList*list.counter + listStarts, Counts: ownPerList*n + listCounts,
		})
	}
	p, err := newProgram(q, spec, l)
	k.program = p
	for i := 0; err == nil && i < len(k.lists); i++ {
		err = k.lists[i].check(p, i)
	}
	if err != nil {
		return finish(k, p, err)
	}
	index, _ := cType[I]("")
	code, starts := p.Lists(index, described)
	p.study(code)
	k.passes, err = newVariants(p, func(v variant) (passes listPasses, err error) {
		hooks := p.hooks(1, v)
		hooks.Heavy = true
		if passes.generate, err = skeleton.NewMap(p.compiler, skeleton.MapSpec{Hooks: hooks, OneRow: true}); err != nil {
			return passes, err
		}
		passes.starts, err = skeleton.NewScan(p.compiler, skeleton.ScanSpec{
			Hooks: p.hooksOf(starts, 16, v), Output: skeleton.General, Exact: true, OneRow: true,
		})
		return passes, err
	})
	return finish(k, p, err)
}

func (k *ListBuilder[I]) find(name string) int {
	return slices.IndexFunc(k.lists, func(l list) bool { return l.name == name })
}

func isNil(spec ListSpec) bool {
	v := reflect.ValueOf(spec)
	return spec == nil || v.Kind() == reflect.Pointer && v.IsNil()
}

func (k *ListBuilder[I]) describe(specs []ListSpec) error {
	if len(specs) == 0 || len(specs) > maxLists || slices.ContainsFunc(specs, isNil) {
		return fmt.Errorf("there must be from 1 to %d lists, none of them nil", maxLists)
	}
	for _, spec := range specs {
		l, err := spec.describe()
		if err != nil {
			return fmt.Errorf("list %.60q: %w", l.name, err)
		}
		if !cdecl.IsIdentifier(l.name) || k.find(l.name) >= 0 {
			return fmt.Errorf("the list name %.60q is repeated or is not a C identifier", l.name)
		}
		k.lists = append(k.lists, l)
	}
	for i := range k.lists {
		l := &k.lists[i]
		if l.counter = k.find(cmp.Or(l.countsOf, l.name)); l.counter < 0 || k.lists[l.counter].countsOf != "" {
			return fmt.Errorf("list %s takes the counts of %.60q, which is not a list with counts of its own", l.name, l.countsOf)
		}
		if l.removeEmpty && l.counter != i {
			return errors.New("a list that takes another's counts also takes its RemoveEmpty; set it there")
		}
	}
	return nil
}

// Close frees the kernel. Lists that it has built stay.
func (k *ListBuilder[I]) Close() error {
	if k == nil {
		return nil
	}
	return k.program.close()
}
