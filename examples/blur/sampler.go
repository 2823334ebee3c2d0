package main

import (
	"context"
	_ "embed"
	"errors"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/raster"
)

//go:embed blur.cl
var source string

// withSampler blurs in OpenCL C, and always writes four channels. What it does not close, the
// collector does.
func withSampler(ctx context.Context, picture *nd.Array, weights []float32, output string) error {
	dev := picture.Device()
	q, err := dev.Queue()
	if err != nil {
		return err
	}
	c := q.Context()
	program, err := c.Build(source, cl.FileName("blur.cl"))
	if err != nil {
		return err
	}
	decoded, err := raster.ToImage(ctx, dev, picture)
	if err != nil {
		return err
	}
	pixels, err := cl.ImageFromGo[uint8](c, decoded, cl.OrderRGBA)
	if err != nil {
		return err
	}
	between, err1 := cl.NewImage[float32](c, cl.ImageFormat{Order: cl.OrderRGBA, Type: cl.ChannelFloat}, pixels.Shape())
	edge, err2 := c.NewSampler(cl.SamplerInfo{Addressing: cl.AddressClampToEdge})
	w, err3 := cl.BufferFrom(c, weights)
	blur, err4 := program.Kernel("blur")
	if err := errors.Join(err1, err2, err3, err4); err != nil {
		return err
	}

	all, radius := cl.Global(pixels.Shape().Width, pixels.Shape().Height), len(weights)/2
	if err := blur.Launch(q, all, pixels, between, edge, w, radius, cl.Vec2[int32]{0, 1}); err != nil {
		return err
	}
	if err := blur.Launch(q, all, between, pixels, edge, w, radius, cl.Vec2[int32]{1, 0}); err != nil {
		return err
	}
	blurred, err := pixels.GoImage(q)
	if err != nil {
		return err
	}
	result, err := raster.FromImage(dev, blurred)
	if err != nil {
		return err
	}
	defer result.Close()
	return raster.Save(ctx, dev, output, result)
}
