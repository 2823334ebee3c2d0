// Package split spreads arrays along their first axis over several devices, which may be on
// several machines. On each device the work is ordinary [nd] code.
//
// A [Layout] says which device has which rows. Arrays of one layout line up, so a function
// of a [Part] can combine their local rows:
//
//	devices, err := nd.OpenAll("gpu")
//	l, err := split.NewLayout(devices, len(xs))
//	x, err := split.Scatter(ctx, l, xs)
//	y, err := split.Map(ctx, l, func(p split.Part) nd.Value { return nd.Sin(x.Local(p)) })
//	dot, err := split.Sum[float32](ctx, l, func(p split.Part) nd.Value {
//		return nd.Dot(x.Local(p), y.Local(p))
//	})
//	ys, err := split.Gather[float32](ctx, y)
//
// Such a function is called for all parts at once, each in a goroutine of its own.
// [Layout.Each] is the general form.
//
// # Repeatable results
//
// [Sum], [Min], [Max] and [Reduce] combine the parts' results in the order of the rows, so
// one layout gives the same bits every time. Another layout may round a sum differently.
//
// A random draw depends only on its index. Draw the whole array once, outside the function
// of a part, and give it to [Eval] or [Part.Rows]: each device computes only its own rows,
// and the values are the same however the array is split.
//
// # Stencils
//
// With a [Halo], each part also has copies of the rows next to its own. A stencil that is
// written for a whole array then works unchanged on [Array.Padded], with an
// [Array.Exchange] after each step.
//
// # Failures
//
// An error names the rows and the device. A function that fails returns no result, and
// arrays that it was writing may be written on some devices and not on others.
package split
