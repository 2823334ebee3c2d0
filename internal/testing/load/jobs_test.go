package load

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"

	"github.com/clove/clove/nd"
	"github.com/clove/clove/random"
)

// A worker is one goroutine's state. Its jobs use integers, so that their results are exact.
type worker struct {
	dev     *nd.Device
	rng     *rand.Rand
	longest int
	// contested is an array that every worker reads, and any may replace and close.
	contested *atomic.Pointer[filled]
	// abandoned is the slice of a Read that was cut short, and has since been zeroed.
	abandoned []int32
}

// filled is an array whose elements are all one value.
type filled struct {
	array *nd.Array
	value int32
}

var jobs = []func(*worker, context.Context) error{
	(*worker).fuse, (*worker).transfer, (*worker).overlap, (*worker).scan, (*worker).sort, (*worker).filter,
	(*worker).gather, (*worker).multiply, (*worker).draw, (*worker).forget, (*worker).readContested,
	(*worker).replaceContested,
}

// numbers returns values from 0 to 99. Their number is mostly small, and at times large
// enough for the transfers that are staged.
func (w *worker) numbers() []int32 {
	most := min(2000, w.longest)
	if w.rng.IntN(16) == 0 {
		most = w.longest
	}
	data := make([]int32, 2+w.rng.IntN(most))
	for i := range data {
		data[i] = w.rng.Int32N(100)
	}
	return data
}

// with uploads numbers for the time that f takes.
func (w *worker) with(f func(data []int32, x *nd.Array) error) error {
	data := w.numbers()
	x, err := nd.From(w.dev, data)
	if err != nil {
		return err
	}
	defer x.Close()
	return f(data, x)
}

func (w *worker) expect(ctx context.Context, what string, v nd.Value, want ...int32) error {
	got := make([]int32, len(want))
	if err := nd.Read(ctx, w.dev, got, v); err != nil {
		clear(got)
		w.abandoned = got
		return err
	}
	for i := range want {
		if got[i] != want[i] {
			return fmt.Errorf("%s: element %d of %d is %d, want %d", what, i, len(want), got[i], want[i])
		}
	}
	return nil
}

func (w *worker) fuse(ctx context.Context) error {
	return w.with(func(data []int32, x *nd.Array) error {
		k, want := w.rng.Int32N(10), int32(0)
		for _, v := range data {
			want += (v - k) * (v - k)
		}
		return w.expect(ctx, "fused sum", nd.Sum(nd.Square(nd.Sub(x, k)), nd.Int32), want)
	})
}

func (w *worker) transfer(ctx context.Context) error {
	return w.with(func(data []int32, x *nd.Array) error {
		slices.Reverse(data)
		sent := slices.Clone(data)
		err := nd.Write(ctx, x, sent)
		clear(sent)
		if err != nil {
			return err
		}
		return w.expect(ctx, "transfer", x, data...)
	})
}

func (w *worker) overlap(ctx context.Context) error {
	return w.with(func(data []int32, x *nd.Array) error {
		if err := nd.Assign(ctx, x.Slice("1:"), nd.Add(x.Slice("1:"), x.Slice(":-1"))); err != nil {
			return err
		}
		for i := len(data) - 1; i > 0; i-- {
			data[i] += data[i-1]
		}
		return w.expect(ctx, "overlapping write", x, data...)
	})
}

func (w *worker) scan(ctx context.Context) error {
	return w.with(func(data []int32, x *nd.Array) error {
		for i := 1; i < len(data); i++ {
			data[i] += data[i-1]
		}
		return w.expect(ctx, "running sum", nd.CumSum(x, nd.Int32), data...)
	})
}

func (w *worker) sort(ctx context.Context) error {
	return w.with(func(data []int32, x *nd.Array) error {
		slices.Sort(data)
		return w.expect(ctx, "sort", nd.Sort(x), data...)
	})
}

func (w *worker) filter(ctx context.Context) error {
	return w.with(func(data []int32, x *nd.Array) error {
		cut := w.rng.Int32N(100)
		kept, err := nd.Filter(ctx, w.dev, x, nd.Greater(x, cut))
		if err != nil {
			return err
		}
		defer kept.Close()
		return w.expect(ctx, "filter", kept, slices.DeleteFunc(data, func(v int32) bool { return v <= cut })...)
	})
}

// gather fails on data half of the time, which must not reach any other evaluation.
func (w *worker) gather(ctx context.Context) error {
	return w.with(func(data []int32, x *nd.Array) error {
		index := w.rng.IntN(2 * len(data))
		picked := nd.Take(x, nd.Full(index, 1))
		if index < len(data) {
			return w.expect(ctx, "gather", picked, data[index])
		}
		switch _, err := nd.Get[int32](ctx, w.dev, picked); {
		case err == nil:
			return fmt.Errorf("index %d of %d elements was accepted", index, len(data))
		case !errors.Is(err, nd.ErrData):
			return err
		}
		return nil
	})
}

func (w *worker) multiply(ctx context.Context) error {
	const side = 12
	data := make([]int32, side*side)
	for i := range data {
		data[i] = w.rng.Int32N(100)
	}
	a, err := nd.From(w.dev, data, side, side)
	if err != nil {
		return err
	}
	defer a.Close()
	want := make([]int32, side*side)
	for i := range want {
		for k := range side {
			want[i] += data[i/side*side+k] * data[k*side+i%side]
		}
	}
	return w.expect(ctx, "matrix product", nd.MatMul(a, a), want...)
}

func (w *worker) draw(ctx context.Context) error {
	seed, want := w.rng.Uint64(), make([]int32, 0, 400)
	stream := random.New(seed).Reserve(100)
	for block := range uint64(100) {
		for _, word := range stream.Block(block) {
			want = append(want, int32(word))
		}
	}
	return w.expect(ctx, "random bits", random.Bits(random.New(seed), nd.Uint32, len(want)).AsType(nd.Int32), want...)
}

func (w *worker) forget(context.Context) error {
	_, err := nd.From(w.dev, w.numbers())
	return err
}

func (w *worker) readContested(ctx context.Context) error {
	c := w.contested.Load()
	err := w.expect(ctx, "sum of an array that may be closed", nd.Sum(c.array, nd.Int32), c.value*contestedSize)
	if errors.Is(err, nd.ErrClosed) && w.contested.Load() != c {
		return nil
	}
	return err
}

const contestedSize = 1000

func (w *worker) replaceContested(context.Context) error {
	value := w.rng.Int32N(1000)
	array, err := nd.From(w.dev, slices.Repeat([]int32{value}, contestedSize))
	if err != nil {
		return err
	}
	if old := w.contested.Swap(&filled{array, value}); old != nil {
		return old.array.Close()
	}
	return nil
}
