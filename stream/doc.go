// Package stream evaluates expressions over files and slices that are too large for a device.
//
// [File] and [From] stand for an array without loading it. Build on them with package nd or
// formula, as on any array, and evaluate the result with this package:
//
//	r, err := npy.Open("huge.npy")
//	defer r.Close()
//	x := stream.File(r)
//	total, err := stream.Scalar[float64](ctx, dev, nd.Sum(x))           // one pass
//	err = stream.Save(ctx, dev, "centred.npy", nd.Sub(x, nd.Mean(x)))   // two
//
// The data goes through the device in chunks. Reading, transfers, kernels and writing overlap,
// and the memory that is used on the host and on the device does not grow with the data.
//
// # What streams
//
// Element-wise work, views, broadcasts and joins stream, and so do reductions over any axes,
// histograms and matrix products. So does anything whose operand fits the device, or that works
// within rows that do, such as a sort along the last axis. Arrays on the device may take part.
//
// Anything else, such as a sort of all the data, is refused before any work is done. The error
// wraps [nd.ErrOutOfMemory], names the operation, and says how much memory the whole needs
// at least.
//
// # Values
//
// Types and values are those of package nd. The results of a reduction's chunks are combined in
// a tree, so a sum is as accurate as an unstreamed one, though its last bits may differ. One
// expression gives the same bits every time, on one device with the same size of chunk.
package stream
