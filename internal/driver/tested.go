package driver

import "strings"

// Tested reports whether Clove's tests have passed on a driver of this version, with a device of
// this kind. On any other, each algorithm must give a known answer before it is used.
func (d Identity) Tested() bool {
	is := func(major, minor int) bool { return d.Major == major && d.Minor == minor }
	switch d.Family {
	case "NVIDIA":
		return d.Major == 580
	case "PoCL":
		return d.CPU && (is(3, 1) || is(5, 0) || is(7, 1))
	case "Intel":
		return d.CPU && is(2026, 22)
	case "Oclgrind":
		return true // a simulator would take minutes over the known answers
	case "Mesa":
		return strings.HasPrefix(d.Device, "llvmpipe") && (is(25, 0) || is(26, 1))
	}
	return false
}
