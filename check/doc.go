// Package check answers the questions that OpenCL's users ask: why is there no device, is my
// driver wrong, does my kernel give the same answer everywhere, and is this speed normal.
// It is the logic of the commands clove doctor, clove check and clove run, and of profiling,
// for a program to call itself, at start-up for example. Its reports marshal to JSON.
//
// # Child processes
//
// A faulty driver or kernel can crash or hang the process that uses it. Such work therefore runs
// in a child process, which ends when its parent does. The child is the clove command of the
// version that the program was built with, from PATH or the folder where "go install" puts it.
// The program's own executable is never started.
//
// If that command is not installed, the work runs in the calling process, and the report's field
// InProcess says so and how to install it. A crash in a driver then ends the program, as it would
// in any other use of that driver. A hang is still a finding, but the call that hung stays behind.
package check
