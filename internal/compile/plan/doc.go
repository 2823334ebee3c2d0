// Package plan turns an expression graph into steps: it decides what fuses into
// one kernel, what is stored, and in which order. It sees a device's limits but
// never the device.
//
// A plan depends on the structure, types, shapes and views of a graph, and not
// on which arrays it reads or on its scalars' values. Those are its [Inputs],
// so one plan serves every evaluation of the same form.
//
// Planning makes three passes, none of which recurses deeper than one kernel:
//
//  1. walk.go lists the nodes, inputs first, and spells the key of the cache.
//  2. fuse.go goes from the outputs to the leaves, and gives each node to the
//     kernels that read it or to a kernel of its own. It carries a place
//     (place.go): the node's coordinates as a function of the kernel's.
//  3. lower.go writes each kernel as straight-line code, and schedule.go orders
//     the kernels and the lives of their buffers.
package plan
