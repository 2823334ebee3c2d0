package raster

import (
	"bytes"
	"context"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/png"
	"io"
)

// These are offsets in a PNG file, whose first chunk is always the header.
const (
	headerAt     = 12 // its type, where its checksum starts
	depthAt      = 24
	colourTypeAt = 25
	checksumAt   = 29
	headerEnd    = 33
)

const greyAlphaType = 4

var pngChannels = map[byte][]int{0: grey, 2: rgb, greyAlphaType: greyAlpha, 6: rgba}

// encode writes a PNG file with exactly the given channels.
func (p pixels) encode(ctx context.Context, w io.Writer) error {
	w = stoppable{ctx, w}
	if p.channels != len(greyAlpha) {
		img := p.image()
		if p.channels == len(rgba) {
			img = withAlpha(img)
		}
		return png.Encode(w, img)
	}
	// Package png cannot write grey with alpha. But filters and compression see only the bytes of a
	// pixel, so it can write another type of the same width, and only the header has to change.
	var twin image.Image = &image.Gray16{Pix: p.data, Stride: 2 * p.bounds.Dx(), Rect: p.bounds}
	if p.size == 2 {
		twin = withAlpha(&image.NRGBA{Pix: p.data, Stride: 4 * p.bounds.Dx(), Rect: p.bounds})
	}
	var encoded bytes.Buffer
	if err := png.Encode(stoppable{ctx, &encoded}, twin); err != nil {
		return err
	}
	file := encoded.Bytes()
	file[depthAt], file[colourTypeAt] = byte(8*p.size), greyAlphaType
	binary.BigEndian.PutUint32(file[checksumAt:headerEnd], crc32.ChecksumIEEE(file[headerAt:checksumAt]))
	_, err := w.Write(file)
	return err
}

// withAlpha stops package png from dropping the alpha channel of an opaque image. Any other image
// keeps its type, which that package encodes faster.
func withAlpha(img image.Image) image.Image {
	if img.(interface{ Opaque() bool }).Opaque() {
		return keptAlpha{img}
	}
	return img
}

type keptAlpha struct{ image.Image }

func (keptAlpha) Opaque() bool { return false }

// stoppable is a writer that fails once its context has ended.
type stoppable struct {
	ctx context.Context
	to  io.Writer
}

func (s stoppable) Write(p []byte) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.to.Write(p)
}
