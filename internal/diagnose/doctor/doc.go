// Package doctor finds out why a machine has no OpenCL device, or not the one it should.
//
// [Examine] first gathers facts. The system's files tell of GPUs, device nodes and the
// distribution; package opencl tells where drivers are registered; jobs of package child load
// each driver alone, and then all together as a program would. It then judges the facts
// with no further look at the machine, so that tests can describe any system.
//
// The chain runs from the hardware up, so its first broken link is the cause of the rest.
// A fault breaks the chain only if it costs the user a device: a stale entry beside a
// working GPU is a warning.
package doctor
