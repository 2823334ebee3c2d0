//go:build !(linux || darwin) || !(amd64 || arm64) || noopencl

package main

import "log"

func main() { log.Fatal("this example needs OpenCL, on Linux or macOS") }
