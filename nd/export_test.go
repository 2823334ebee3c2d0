package nd

import "github.com/clove/clove/internal/device"

// HideFloat64 makes a driver's device behave as one without double precision.
func (d *Device) HideFloat64() { d.engine.(*device.Engine).Traits.Float64 = false }
