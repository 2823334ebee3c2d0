// Package plan turns an expression graph into steps: it makes every decision about fusion,
// storage and order. It sees an engine's [Limits], but never a device.
//
// A plan depends on the structure, types, shapes and strides of a graph, and on how its windows
// are aligned and overlap. It does not depend on which arrays it reads, on where in them the
// windows lie, or on its scalars' values. Those are its [Inputs], so one plan serves every
// evaluation of the same form; a [Walk] finds them, and spells the key under which to keep the plan.
//
// Planning is the list of passes in planner.go, one file each. None takes more than n log n time,
// or recurses deeper than one kernel.
package plan
