package raster_test

import (
	"bytes"
	"context"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/draw"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/npy"
	"github.com/clove/clove/raster"
)

// host serves all these tests, since the package only uploads and downloads.
func host(t *testing.T) *nd.Device {
	t.Helper()
	dev, err := nd.Open("host")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = dev.Close() })
	return dev
}

func expectClose(t *testing.T, name string, got *nd.Array, want nd.Value, levels int64) {
	t.Helper()
	if got.DType() != want.DType() || !slices.Equal(got.Shape(), want.Shape()) {
		t.Errorf("%s: got %v %v, want %v %v", name, got.DType(), got.Shape(), want.DType(), want.Shape())
	} else if d := ndtest.Scalar[int64](t, got.Device(), nd.Max(nd.Abs(nd.Sub(got.AsType(nd.Int64), want.Expr())))); d > levels {
		t.Errorf("%s: a sample is off by %d", name, d)
	}
}

// scripts/oracle/images.py writes the files.
func TestLoadMatchesPillow(t *testing.T) {
	dev := host(t)
	pillow, err := npy.OpenArchive("testdata/pillow.npz")
	if err != nil {
		t.Fatal(err)
	}
	defer pillow.Close()
	if len(pillow.Names()) != 15 {
		t.Fatalf("the images are %v", pillow.Names())
	}
	for _, name := range pillow.Names() {
		want, err := pillow.Load(t.Context(), dev, name)
		if err != nil {
			t.Fatal(err)
		}
		got, err := raster.Load(t.Context(), dev, filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		// JPEG allows a decoder one level in each of Y, Cb and Cr, and blue is Y + 1.772 Cb.
		expectClose(t, name, got, want, map[string]int64{".png": 0, ".jpg": 3}[filepath.Ext(name)])
	}
}

func TestSavedImagesLoadAgain(t *testing.T) {
	dev, path := host(t), filepath.Join(t.TempDir(), "out.png")
	noise := nd.Mul(nd.Arange(nd.Int64, 0, 5*7*4, 1), 40503).Reshape(5, 7, 4)
	for _, dtype := range []nd.DType{nd.Uint8, nd.Uint16} {
		x := noise.AsType(dtype)
		opaque, mask := nd.Invert(nd.ZerosLike(x)), nd.Greater(x.Slice("..., 0"), 99)
		for name, c := range map[string]struct{ saved, want nd.Expr }{
			"grey":              {saved: x.Slice("..., 0")},
			"transposed":        {saved: x.Slice("..., 0").T()},
			"RGB":               {saved: x.Slice("..., :3")},
			"RGBA":              {saved: x},
			"opaque RGBA":       {saved: opaque},
			"one channel":       {x.Slice("..., :1"), x.Slice("..., 0")},
			"grey alpha":        {saved: x.Slice("..., :2")},
			"opaque grey alpha": {saved: opaque.Slice("..., :2")},
			"one pixel":         {saved: nd.Full(7, 1, 1, 2).AsType(dtype)},
			"bool":              {mask, nd.Where(mask, uint8(255), uint8(0))},
		} {
			if c.want.Err() != nil {
				c.want = c.saved
			}
			if err := raster.Save(t.Context(), dev, path, c.saved); err != nil {
				t.Fatal(err)
			}
			got, err := raster.Load(t.Context(), dev, path)
			if err != nil {
				t.Fatal(err)
			}
			expectClose(t, dtype.String()+" "+name, got, c.want, 0)
		}
	}
}

func TestFromImageTakesAPartAndUndoesPremultiplication(t *testing.T) {
	dev, img := host(t), image.NewRGBA(image.Rect(-2, -2, 3, 3))
	img.Set(1, -1, color.RGBA{R: 17, G: 51, A: 51})
	img.Set(2, -1, color.RGBA{R: 1, G: 2, B: 3, A: 255})
	got, err := raster.FromImage(dev, img.SubImage(image.Rect(1, -1, 3, 0)))
	if err != nil {
		t.Fatal(err)
	}
	expectClose(t, "part", got, ndtest.From(t, dev, []uint8{85, 255, 0, 51, 1, 2, 3, 255}, 1, 2, 4), 0)
	for _, img := range []image.Image{nil, (*image.Gray)(nil), image.White} {
		if _, err := raster.FromImage(dev, img); err == nil {
			t.Errorf("%T was accepted", img)
		}
	}
}

func TestFromImageTakesEveryTypeOfPackageImage(t *testing.T) {
	dev, bounds := host(t), image.Rect(3, -1, 5, 1)
	opaque, grey := color.NRGBA{R: 10, G: 20, B: 30, A: 255}, color.Gray{Y: 77}
	faint := image.NewNYCbCrA(bounds, image.YCbCrSubsampleRatio444)
	for i := range faint.Y {
		faint.Y[i], faint.Cb[i], faint.Cr[i] = 200, 128, 128
	}
	filled := func(img draw.Image, c color.Color) image.Image {
		draw.Draw(img, bounds, image.NewUniform(c), image.Point{}, draw.Src)
		return img
	}
	for _, c := range []struct {
		img  image.Image
		want []int
	}{
		{filled(image.NewGray(bounds), grey), []int{77}},
		{filled(image.NewGray(bounds.Inset(-1)), grey).(*image.Gray).SubImage(bounds), []int{77}},
		{filled(image.NewGray16(bounds), color.Gray16{Y: 0x1234}), []int{0x1234}},
		{filled(image.NewRGBA(bounds), opaque), []int{10, 20, 30, 255}},
		{filled(image.NewNRGBA(bounds), opaque), []int{10, 20, 30, 255}},
		{filled(image.NewRGBA64(bounds), color.RGBA64{R: 1, G: 2, B: 3, A: 0xffff}), []int{1, 2, 3, 0xffff}},
		{filled(image.NewAlpha(bounds), color.Alpha{A: 9}), []int{255, 255, 255, 9}},
		{filled(image.NewAlpha16(bounds), color.Alpha16{A: 9}), []int{0xffff, 0xffff, 0xffff, 9}},
		{filled(image.NewCMYK(bounds), color.CMYK{C: 255}), []int{0, 255, 255}},
		{filled(image.NewPaletted(bounds, color.Palette{grey, opaque}), opaque), []int{10, 20, 30}},
		{faint, []int{200, 200, 200, 0}},
	} {
		a, err := raster.FromImage(dev, c.img)
		if err != nil {
			t.Fatal(err)
		}
		if got := ndtest.Get[int](t, dev, a); !slices.Equal(got, slices.Repeat(c.want, 4)) {
			t.Errorf("%T: got %v, want four of %v", c.img, got, c.want)
		}
	}
	for says, img := range map[string]image.Image{
		"palette 0 colours": image.NewPaletted(bounds, nil), "backwards": &image.Gray{Rect: image.Rectangle{Max: image.Pt(-1, 1)}},
	} {
		if _, err := raster.FromImage(dev, img); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestBadFilesAreRefusedByName(t *testing.T) {
	good, err := os.ReadFile("testdata/rgb.png")
	if err != nil {
		t.Fatal(err)
	}
	huge := bytes.Clone(good)
	copy(huge[16:], []byte{0, 1, 0, 0, 0, 1, 0, 0})
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	dev, path := host(t), filepath.Join(t.TempDir(), "bad.png")
	for says, data := range map[string][]byte{
		"not a PNG or JPEG": []byte("<html>"), "cut short": good[:len(good)/2], "65536 by 65536 pixels": huge,
	} {
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := raster.Load(t.Context(), dev, path); err == nil || !strings.Contains(err.Error(), says) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want the path and %q", err, says)
		}
	}
}

func TestAFailedSaveKeepsTheOldFile(t *testing.T) {
	dev, path := host(t), filepath.Join(t.TempDir(), "old.png")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	for says, v := range map[string]nd.Value{
		"not float64": nd.Full(0.5, 2, 2), "not (2, 2, 5)": nd.Full(uint8(1), 2, 2, 5), "not (4)": nd.Full(uint8(1), 4),
		"size": nd.Full(uint8(1), 0, 2), "nil": nil,
	} {
		if err := raster.Save(t.Context(), dev, path, v); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
	left, _ := os.ReadDir(filepath.Dir(path))
	if data, _ := os.ReadFile(path); string(data) != "old" || len(left) != 1 {
		t.Errorf("the folder has %v, and the file %q", left, data)
	}
}

func TestANilContextNeverEnds(t *testing.T) {
	var none context.Context
	dev, path := host(t), filepath.Join(t.TempDir(), "grey.png")
	if err := raster.Save(none, dev, path, nd.Full(uint8(7), 2, 3)); err != nil {
		t.Fatal(err)
	}
	got, err := raster.Load(none, dev, path)
	if err != nil {
		t.Fatal(err)
	}
	expectClose(t, path, got, nd.Full(uint8(7), 2, 3), 0)
}
