// Package load holds the tests of a device under load, which are short by default.
// For five minutes of work, and the whole of a device's memory:
//
//	go test -v -timeout 30m ./internal/testing/load -load.time 5m -load.memory 0
//
// Add -race, with CGO_ENABLED=1, to look for races too.
package load
