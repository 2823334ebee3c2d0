package npy_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/npy"
)

func smallHost(f *testing.F) *nd.Device {
	dev, err := nd.Open("host", nd.MemoryLimit(16<<20))
	ndtest.Check(f, err)
	f.Cleanup(func() { ndtest.Check(f, dev.Close()) })
	return dev
}

// survives checks that what was read is written, read and written to the same bytes.
func survives(t *testing.T, dev *nd.Device, a *nd.Array) {
	first := written(t, dev, a)
	ndtest.Check(t, a.Close())
	b, err := npy.Read(t.Context(), dev, bytes.NewReader(first))
	ndtest.Check(t, err)
	defer b.Close()
	// Blank fields after the first become padding, which is not kept.
	if b.DType() != a.DType() && bytes.Contains(first, []byte("('_', ")) {
		return
	}
	if second := written(t, dev, b); !bytes.Equal(first, second) {
		t.Errorf("wrote\n%q\nand then\n%q", first, second)
	}
}

func FuzzRead(f *testing.F) {
	dev := smallHost(f)
	for _, archive := range []string{"shapes.npz", "structs.npz", "refused.npz"} {
		for _, name := range fixture(f, archive).Names() {
			f.Add(member(f, archive, name))
		}
	}
	for _, bad := range badFiles {
		f.Add(bad.data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if a, err := npy.Read(t.Context(), dev, bytes.NewReader(data)); err == nil {
			survives(t, dev, a)
		}
	})
}

func FuzzArchive(f *testing.F) {
	dev := smallHost(f)
	for _, name := range []string{"shapes.npz", "structs.npz"} {
		data, err := os.ReadFile(filepath.Join("testdata", name))
		ndtest.Check(f, err)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		archive, err := npy.NewArchive(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return
		}
		for _, name := range archive.Names() {
			if a, err := archive.Load(t.Context(), dev, name); err == nil {
				survives(t, dev, a)
			}
		}
	})
}
