// Package capture holds one launch of a kernel as plain data, and runs it where it can
// do no harm.
//
// A [Launch] comes from a running program ([Record]), from a file ([Load]), or is put
// together from what [Describe] says of a kernel. [Replay] runs it on each device in a
// child process, with every buffer between guard zones, and returns what went wrong as
// a list of [Finding]:
//
//	parent                              child, one for each device
//	Launch ── temporary capture file ──▶ build, then for each repeat:
//	                                      fill guards, upload, launch, inspect guards
//	compare devices ◀── findings, results
//
// Where package child has no process to offer, the right-hand side runs in the caller's.
//
// docs/run.md specifies the file.
package capture
