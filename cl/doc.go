// Package cl is OpenCL for Go: typed, checked, and without cgo. It needs a driver
// for OpenCL 1.2 or later at run time, and nothing at build time.
//
// # A first program
//
// A [Context] holds memory and programs, and a [Queue] sends commands to a
// [Device]. With the errors left out:
//
//	c, _ := cl.NewContext() // on the strongest device, or the one in CLOVE_DEVICE
//	q, _ := c.NewQueue(nil)
//	p, _ := c.Build(`kernel void scale(global float *x, float by) { x[get_global_id(0)] *= by; }`)
//	k, _ := p.Kernel("scale")
//	x, _ := cl.BufferFrom(c, values)
//	k.Launch(q, cl.Global(x.Len()), x, 3)
//	x.Read(q, 0, values)
//
// Memory is typed, and counts in elements. [Kernel.Launch] checks every argument
// against the kernel's declaration, so the 3 above arrives as a float, and a
// Buffer[float64] would be an error that names x.
//
// # Commands and events
//
// A command that touches a Go slice, such as [Buffer.Read], returns when the
// slice is free again; its Async form returns an [Event] instead. Every other
// command returns once it is queued. It makes an event only if given [Record],
// and waits for others only if given [After]:
//
//	var done *cl.Event
//	k.Launch(q, cl.Global(n), x, 3, cl.After(uploaded), cl.Record(&done))
//	done.Wait(ctx)
//
// # Lifetimes
//
// Close objects in any order: each keeps alive what it needs, and so does a
// queued command. Closing twice is harmless, and use after Close is [ErrClosed].
// The collector releases what is forgotten, but it cannot see device memory and
// may come late, so close large buffers. A [Mapping] and an [SVM] hand out slices
// of memory that is not Go's, and only Close ends them.
//
// Everything may be used from many goroutines at once.
//
// # Errors
//
// Every error is an [*Error], which has the call, the driver's [Status] and
// advice. Test for causes with [errors.Is]: a Status, [ErrOutOfMemory],
// [ErrClosed], [ErrNoDriver], or [errors.ErrUnsupported] for a feature that the
// device lacks. A failed build has a [BuildError] inside.
//
// What a kernel does with its pointers cannot be checked here. On a CPU driver, a
// write out of bounds can end the process; Oclgrind finds such faults.
//
// # Other libraries
//
// Each object's Handle method gives its C handle, and the functions named
// …FromHandle adopt one.
package cl
