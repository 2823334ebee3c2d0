// Package testdriver makes OpenCL drivers for tests. It imports nothing of Clove's, so any
// package can use it.
//
// [Compile] makes a driver without devices, for tests of finding and diagnosing drivers.
//
// A [Proxy] is a driver that computes: it forwards to PoCL, and changes what these variables say.
//
//	TESTDRIVER_PLATFORM    the platform's name
//	TESTDRIVER_VENDOR      the vendor of the platform and of the device
//	TESTDRIVER_DEVICE      the device's name
//	TESTDRIVER_VERSION     the driver's version
//	TESTDRIVER_NO_FLOAT64  if set, the device reports no float64, and a source that uses double does not build
//	TESTDRIVER_REPLACE     a text that, wherever it stands in a source, is compiled as
//	TESTDRIVER_WITH        this text
//
// A process finds its drivers once, so the proxy needs a new one. [Proxy.Env] gives the
// environment for a command, and [Proxy.InChild] runs the calling test again:
//
//	func TestSumOnAFaultyDriver(t *testing.T) {
//		if !(testdriver.Proxy{Version: "99.0", Replace: "a + b", With: "a - b"}).InChild(t) {
//			return
//		}
//		// Here the proxy is the only driver.
//	}
//
// Clove knows a driver by the platform's name and vendor. With both changed it no longer works
// round PoCL's own faults.
package testdriver
