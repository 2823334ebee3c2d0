package nd

import "github.com/clove/clove/internal/engine/opencl"

// HideFloat64 makes a driver's device behave as one without double precision.
func (d *Device) HideFloat64() { d.engine().(*opencl.Engine).Traits.Float64 = false }
