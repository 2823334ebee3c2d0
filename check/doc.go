// Package check answers the questions that OpenCL's users ask: why is there no device, is my
// driver wrong, does my kernel give the same answer everywhere, and is this speed normal.
// It is the logic of the commands clove doctor, clove check and clove run, and of profiling,
// for a program to call itself, at start-up for example. Its reports marshal to JSON.
//
// # Child processes
//
// A faulty driver or kernel can crash or hang the process that uses it. Such work therefore
// runs in a child process, which is the running executable started again. The child does its
// work while packages are being initialised and then exits, so main needs no set-up and does
// not run a second time, though the init functions of other packages may. The child ends
// when its parent does. Code built as a C library has no executable of its own to start,
// and gets an error.
package check
