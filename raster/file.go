package raster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // for image.Decode
	"io"
	"os"

	"github.com/clove/clove/internal/base/atomicfile"
	"github.com/clove/clove/nd"
)

// Load reads a PNG or JPEG file, or one of any format that the program has registered
// with package image, into a new array. The array has the channels that the file has.
func Load(ctx context.Context, dev *nd.Device, path string) (*nd.Array, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("raster: %w", err)
	}
	img, l, err := decode(data)
	if err == nil && ctx != nil {
		err = ctx.Err()
	}
	if err != nil {
		return nil, fmt.Errorf("raster: %s: %w", path, err)
	}
	return l.upload(dev, img)
}

func decode(data []byte) (image.Image, layout, error) {
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if errors.Is(err, image.ErrFormat) {
		return nil, layout{}, fmt.Errorf("not a PNG or JPEG image (%w)", err)
	}
	if err == nil {
		err = checkSize(config.Width, config.Height)
	}
	if err != nil {
		return nil, layout{}, err
	}
	img, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return nil, layout{}, fmt.Errorf("the image is damaged or cut short: %w", err)
	}
	l := layoutOf(img.ColorModel())
	switch {
	case format == "png":
		// Package png gives every colour type but plain grey an alpha channel.
		if channels, ok := pngChannels[data[colourTypeAt]]; ok && string(data[headerAt:][:4]) == "IHDR" {
			l.channels, l.oneBit = channels, data[depthAt] == 1
		}
	case format == "jpeg" && img.ColorModel() == color.RGBAModel:
		l.channels = rgb
	}
	return img, l, nil
}

// Save computes a value and writes it to a PNG file, by the rules of [ToImage]. The file has
// the value's channels. If it fails, a file that was there is untouched, and no partial one
// is left.
func Save(ctx context.Context, dev *nd.Device, path string, v nd.Value) error {
	if ctx == nil {
		ctx = context.Background()
	}
	p, err := download(ctx, dev, v)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(path, func(w io.Writer) error { return p.encode(ctx, w) }); err != nil {
		return fmt.Errorf("raster: %w", err)
	}
	return nil
}
