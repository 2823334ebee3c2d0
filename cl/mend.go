package cl

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/clove/clove/internal/driver"
	"github.com/clove/clove/internal/driver/spirv"
)

// mendedFaults are worked round in the driver's binary, and so in every program.
const mendedFaults = driver.ShortArithmetic | driver.StructCopy | driver.UntakenLoad | driver.HalfRounding

func (d *Device) has(faults driver.Faults) bool { return driver.Faults(d.traits.Faults)&faults != 0 }

// mendBinary returns a binary that meets none of a device's mendedFaults.
func (d *Device) mendBinary(binary []byte) []byte {
	if d.has(driver.ShortArithmetic) {
		return withoutShortFaults(binary)
	}
	module := spirv.Parse(binary)
	if module == nil {
		return binary
	}
	if d.has(driver.StructCopy) {
		module.TypeCopies()
	}
	if d.has(driver.UntakenLoad) {
		module.VaryPointers()
	}
	if d.has(driver.HalfRounding) {
		module.HideHalfLoads()
	}
	if !module.Changed() {
		return binary
	}
	return module.Binary()
}

// mend returns p, unless it could meet those faults. Then it closes p, and builds the changed binaries.
func (p *Program) mend() (*Program, error) {
	devices := p.context.devices
	if !p.executable || !slices.ContainsFunc(devices, func(d *Device) bool { return d.has(mendedFaults) }) || strings.Contains(p.source, driver.Unmended) {
		return p, nil
	}
	binaries, err := p.DriverBinaries()
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		_ = p.Close()
		return nil, err
	}
	changed := false
	for i, binary := range binaries {
		binaries[i] = devices[i].mendBinary(binary)
		changed = changed || !bytes.Equal(binaries[i], binary)
	}
	if !changed {
		return p, nil
	}
	defer p.Close()
	mended, err := p.context.fromBinaries(binaries, p.origin)
	if err != nil {
		return nil, err
	}
	mended.params = p.params
	return mended, nil
}
