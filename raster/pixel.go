package raster

import (
	"image"
	"image/color"
)

// pixel is red, green, blue and alpha, not premultiplied.
type pixel [4]uint16

func widened(r, g, b, a uint8) pixel {
	return pixel{uint16(r) * 0x101, uint16(g) * 0x101, uint16(b) * 0x101, uint16(a) * 0x101}
}

func straight(c color.Color) pixel {
	if c, ok := c.(color.NRGBA); ok { // the model would lose the colour of a transparent pixel
		return widened(c.R, c.G, c.B, c.A)
	}
	wide := color.NRGBA64Model.Convert(c).(color.NRGBA64)
	return pixel{wide.R, wide.G, wide.B, wide.A}
}

// reader returns the function that reads an image's pixels. For the usual types it
// avoids At, which allocates.
func reader(img image.Image) func(x, y int) pixel {
	switch img := img.(type) {
	case *image.Gray:
		return func(x, y int) pixel {
			c := img.GrayAt(x, y)
			return widened(c.Y, c.Y, c.Y, 0xff)
		}
	case *image.NRGBA:
		return func(x, y int) pixel {
			c := img.NRGBAAt(x, y)
			return widened(c.R, c.G, c.B, c.A)
		}
	case *image.RGBA:
		return func(x, y int) pixel {
			if c := img.RGBAAt(x, y); c.A == 0xff {
				return widened(c.R, c.G, c.B, c.A)
			}
			return straight(img.At(x, y))
		}
	case *image.YCbCr:
		return func(x, y int) pixel {
			cb, cr := chroma(img, x, y)
			r, g, b := color.YCbCrToRGB(img.Y[img.YOffset(x, y)], cb, cr)
			return widened(r, g, b, 0xff)
		}
	case *image.NYCbCrA: // At would premultiply, and so lose the colour of a faint pixel
		opaque := reader(&img.YCbCr)
		return func(x, y int) pixel {
			p := opaque(x, y)
			p[3] = uint16(img.A[img.AOffset(x, y)]) * 0x101
			return p
		}
	}
	return func(x, y int) pixel { return straight(img.At(x, y)) }
}

// chroma interpolates colour that is stored at half the resolution, as libjpeg does, with
// 3/4 of the nearest sample and 1/4 of the next on each axis. Package image repeats the
// nearest, which leaves steps at coloured edges.
func chroma(img *image.YCbCr, x, y int) (cb, cr uint8) {
	next := func(at, low, high int) int { return min(max(at+2*(at&1)-1, low), high-1) }
	nextX, nextY, ratio := x, y, img.SubsampleRatio
	if ratio == image.YCbCrSubsampleRatio420 || ratio == image.YCbCrSubsampleRatio422 {
		nextX = next(x, img.Rect.Min.X, img.Rect.Max.X)
	}
	if ratio == image.YCbCrSubsampleRatio420 || ratio == image.YCbCrSubsampleRatio440 {
		nextY = next(y, img.Rect.Min.Y, img.Rect.Max.Y)
	}
	near, beside, below, far := img.COffset(x, y), img.COffset(nextX, y), img.COffset(x, nextY), img.COffset(nextX, nextY)
	blend := func(plane []uint8) uint8 {
		return uint8((9*int(plane[near]) + 3*int(plane[beside]) + 3*int(plane[below]) + int(plane[far]) + 8) / 16)
	}
	return blend(img.Cb), blend(img.Cr)
}
