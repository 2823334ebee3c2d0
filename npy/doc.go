// Package npy reads and writes NumPy's .npy and .npz files.
//
//	x, err := npy.Load(ctx, dev, "x.npy")
//	err = npy.Save(ctx, dev, "y.npy", nd.Sqrt(x))
//
// It reads all that numpy.save, numpy.savez and numpy.savez_compressed write for
// bool, integers, floats, complex numbers and structs of them: format versions 1
// to 3, either byte order, C or Fortran order. Arrays of Python objects, strings,
// dates and long doubles are refused by name.
//
// Elements pass between a file and the device in chunks of a few MiB, so an array
// is never held a second time in Go's memory. A [Reader] tells an array's type and
// shape before it is loaded, and loads one that is larger than the device in slabs:
//
//	r, err := npy.Open("huge.npy")
//	defer r.Close()
//	for {
//		slab, err := r.Next(ctx, dev, 1_000_000)
//		if err == io.EOF {
//			break
//		}
//		…
//		slab.Close()
//	}
//
// An [Archive] gives the arrays of an .npz file by name, and checks a member's
// checksum before it gives any of its elements. [SaveArchive] writes one, and
// [UpdateArchive] some of its arrays. Saving replaces a file only once the new one is complete.
package npy
