//go:build (linux || darwin) && (amd64 || arm64) && !noopencl

// Clblast calls the CLBlast library on Clove's arrays, through their raw OpenCL handles and
// with no cgo. It needs an OpenCL driver and the library, which Debian calls libclblast1.
//
// CLBlast queues its kernels on the device's own queue, so they run in order with Clove's,
// and nothing has to wait or to be copied.
//
//	go run ./examples/clblast
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"runtime"

	"github.com/ebitengine/purego"

	"github.com/clove/clove/nd"
)

// blas holds the routine that this program calls, as clblast_c.h declares it. A cl_mem and a
// cl_command_queue are a uintptr.
type blas struct {
	saxpy func(n uintptr, alpha float32, x, xOffset, xStep, y, yOffset, yStep uintptr, queue, event *uintptr) int32
}

func openBLAS() (*blas, error) {
	name := "libclblast.so.1"
	if runtime.GOOS == "darwin" {
		name = "libclblast.dylib"
	}
	library, err := purego.Dlopen(name, purego.RTLD_NOW)
	if err != nil {
		return nil, fmt.Errorf("CLBlast is not installed: %w", err)
	}
	b := &blas{}
	purego.RegisterLibFunc(&b.saxpy, library, "CLBlastSaxpy")
	return b, nil
}

// axpy queues y += alpha*x, for float32 arrays of one device or contiguous views of them.
func (b *blas) axpy(alpha float32, x, y nd.Value) error {
	// Borrowing keeps the memory in place until the work is queued.
	from, err := x.Expr().Borrow()
	if err != nil {
		return err
	}
	defer from.Release()
	to, err := y.Expr().Borrow()
	if err != nil {
		return err
	}
	defer to.Release()
	// CLBlast sees only bytes, and an array's buffer may be longer than the array.
	if x.DType() != nd.Float32 || y.DType() != nd.Float32 || from.Len != to.Len || from.Queue != to.Queue {
		return errors.New("axpy takes two float32 arrays of one size, on one device")
	}
	queue := to.Queue.Handle()
	status := b.saxpy(uintptr(to.Len), alpha,
		from.Buffer.Handle(), uintptr(from.Offset), 1, to.Buffer.Handle(), uintptr(to.Offset), 1, &queue, nil)
	if status != 0 {
		return fmt.Errorf("CLBlastSaxpy failed with status %d", status)
	}
	return nil
}

// eliminate subtracts from each later row of a matrix the multiple of the first row that clears
// its first element, and returns the magnitudes of the result.
func eliminate(ctx context.Context, dev *nd.Device, b *blas, rows []float32, columns int) ([]float32, error) {
	m, err := nd.From(dev, rows, -1, columns)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	for i := 1; i < m.Shape()[0]; i++ {
		if err := b.axpy(-rows[i*columns]/rows[0], m.Slice("0"), m.Slice("?", i)); err != nil {
			return nil, err
		}
	}
	return nd.Get[float32](ctx, dev, nd.Abs(m))
}

func run() error {
	b, err := openBLAS()
	if err != nil {
		return err
	}
	dev, err := nd.Open("")
	if err != nil {
		return err
	}
	defer dev.Close()
	result, err := eliminate(context.Background(), dev, b, []float32{2, 1, -1, -3, -1, 2, -2, 1, 2}, 3)
	if err == nil {
		fmt.Println(result)
	}
	return err
}

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}
