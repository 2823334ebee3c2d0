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
//	TESTDRIVER_INFO        answers to queries, as words QUERY=BYTES in hexadecimal; see [Info]
//	TESTDRIVER_TWIN        the same, for a second platform that lists the card and cannot be opened
//	TESTDRIVER_GROUP_TIME  microseconds that are added for each work-group that a compute unit runs
//	TESTDRIVER_WATCHDOG    microseconds of such time beyond which a launch is ended, and later waits fail
//	TESTDRIVER_MAX_GLOBAL  the largest global size
//	TESTDRIVER_LOSES_FILLS if set, a fill that has no event is left out
//	TESTDRIVER_MACH_TICKS  if set, events' times are in ticks of 125/3 ns
//
// The watchdog counts only the added time, so that a busy machine does not set it off. [Apple],
// [IntelLaptop], [ROCm] and [OpenCLOn12] are profiles of real drivers.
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
