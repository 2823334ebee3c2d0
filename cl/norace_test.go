//go:build !race

package cl_test

const raceDetector = false
