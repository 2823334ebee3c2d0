// Package driver reaches a driver's C entry points without cgo.
//
// [Load] finds the platforms once. Each comes with a [Table], through which
// every call on its objects goes. A table is filled from the system's ICD
// loader, from a vendor library's own dispatch table where no loader offers
// that vendor, or from Go code that plays a driver in a test.
//
// Load takes the loader's platforms, then the drivers of [Registered] that the
// loader left out, then, unless a variable chooses the drivers, [KnownDrivers].
//
// Loading a driver and compiling with it replace signal handlers that the Go
// runtime needs, so those calls run under a guard that puts them back.
//
// The build tag noopencl leaves out all dynamic loading: the program is then
// static, and Load reports that there is no driver.
package driver
