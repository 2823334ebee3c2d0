//go:build !linux && !windows

package driver

// On macOS the system's framework is the only driver, and reads no variable.
var loaderVariables []string

// SystemRegister is empty: drivers are not registered here.
var SystemRegister string

// KnownDrivers is empty.
var KnownDrivers []Known

func registered(func(string) string) []Registration { return nil }
