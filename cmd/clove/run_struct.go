package main

import (
	"context"
	"fmt"

	"github.com/clove/clove/internal/diagnose/capture"
	"github.com/clove/clove/nd"
)

// packedRecords is an argument whose fields were moved to where the device has them.
type packedRecords struct {
	packing *capture.Packing
	given   *capture.Array
}

// asGiven returns an argument's result in the layout in which it was given.
func (r *kernelRun) asGiven(name string, result *capture.Array) *capture.Array {
	if p, ok := r.packed[name]; ok {
		return p.packing.FromDevice(p.given, result)
	}
	return result
}

// recordsFor lays records out as the structs of a parameter.
func (r *kernelRun) recordsFor(ctx context.Context, p capture.Param, e nd.Expr) (*capture.Array, error) {
	records, err := capture.Download(ctx, r.host, e)
	declared := p.Layout.Innermost()
	if err != nil || capture.Fits(declared, e.DType()) {
		return records, err
	}
	packing, err := capture.Pack(declared, e.DType())
	if err != nil {
		return nil, err
	}
	r.packed[p.Name] = packedRecords{packing, records}
	return packing.ToDevice(records)
}

// structsFor takes records, a row for each struct, or zeros for as many structs.
func (r *kernelRun) structsFor(ctx context.Context, p capture.Param, e nd.Expr) (*capture.Array, error) {
	shape, declared := e.Shape(), p.Layout.Innermost()
	if e.DType().Kind() == 'V' {
		return r.recordsFor(ctx, p, e)
	}
	row := 0
	if len(shape) > 1 {
		row = shape[len(shape)-1]
	}
	if row > 0 && capture.Fits(declared, e.DType(), row) {
		return capture.Download(ctx, r.host, e)
	}
	nonzero, err := nd.Scalar[bool](ctx, r.host, nd.Any(e))
	if err != nil {
		return nil, err
	}
	if !nonzero {
		if row*e.DType().Size() != declared.Size {
			zeros, err := nd.Zeros(r.host, nd.Uint8, append(shape, p.Size)...)
			if err != nil {
				return nil, err
			}
			e = zeros.Expr()
		}
		return capture.Download(ctx, r.host, e)
	}
	for _, lane := range []nd.DType{nd.Float32, nd.Float64, nd.Int32, nd.Uint32, nd.Int64, nd.Uint64, nd.Int16, nd.Uint16, nd.Int8} {
		if row > 0 && capture.Fits(declared, lane, row) {
			if e, err = castValues(ctx, r.host, e, lane); err != nil {
				return nil, err
			}
			return capture.Download(ctx, r.host, e)
		}
	}
	return nil, fmt.Errorf("an array of structs takes records, rows of %d uint8, rows of its numbers if all have one type, or zeros(N)", declared.Size)
}
