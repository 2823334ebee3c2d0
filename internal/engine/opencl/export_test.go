package opencl

import (
	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/compile/plan"
)

// LimitsOf is what the planner knows of a device that need not be there.
func LimitsOf(target skeleton.Target, traits cl.Traits, argumentBytes int) plan.Limits {
	target.ArgumentBytes = argumentBytes
	return Profile{target, traits}.Limits()
}

// SourcesOf returns the programs of a step for such a device.
func SourcesOf(target skeleton.Target, traits cl.Traits, p *plan.Plan, i int) ([]string, error) {
	target.ArgumentBytes = 4096
	r := &recorder{target: target}
	_, err := buildStep(r, traits, p, &p.Steps[i])
	return r.sources, err
}
