// Package programs has only tests. They make random programs of several statements, and compare
// the engine at hand with a plain evaluator that shares no code with the planner.
package programs
