//go:build !linux && !darwin

package driver

// spareStdin has nothing to do where PoCL-Remote does not run.
func spareStdin() error { return nil }
