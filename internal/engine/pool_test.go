package engine

import (
	"errors"
	"testing"

	"pgregory.net/rapid"

	"github.com/clove/clove/cl"
)

// counted is memory that keeps the total of what is allocated.
type counted struct {
	total *int
	bytes int
}

func (counted) Buffer() *cl.Buffer[byte] { return nil }

func (m counted) Free() { *m.total -= m.bytes }

func countingPool(limit int64, capacity int) (*Pool, *int) {
	total := new(int)
	return NewPool(limit, int(limit), func(bytes int) (Memory, error) {
		if *total+bytes > capacity {
			return nil, ErrOutOfMemory
		}
		*total += bytes
		return counted{total, bytes}, nil
	}), total
}

func TestLargeBlockWastesAtMostASixteenth(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		bytes := rapid.IntRange(16*minBlock, 1<<50).Draw(t, "bytes")
		if size := sizeClass(bytes); size < bytes || size-bytes > size/16 {
			t.Fatalf("%d bytes take %d", bytes, size)
		}
	})
}

func TestPoolCountsWhatItHoldsAndFailsOnlyWhenFull(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const limit = 1 << 16
		capacity := rapid.IntRange(limit/2, 2*limit).Draw(t, "capacity")
		pool, total := countingPool(limit, capacity)
		var held []*Block
		inUse := 0
		t.Repeat(map[string]func(*rapid.T){
			"get": func(t *rapid.T) {
				bytes := rapid.IntRange(0, limit/2).Draw(t, "bytes")
				block, err := pool.Get(bytes)
				if err != nil {
					if !errors.Is(err, ErrOutOfMemory) || inUse+bytes+minBlock <= min(limit, capacity) {
						t.Fatalf("%d bytes with %d in use: %v", bytes, inUse, err)
					}
					return
				}
				held, inUse = append(held, block), inUse+block.Bytes
			},
			"put": func(t *rapid.T) {
				if len(held) > 0 {
					pool.Put(held[0])
					held, inUse = held[1:], inUse-held[0].Bytes
				}
			},
			"": func(t *rapid.T) {
				if u := pool.Usage(); u.InUse != int64(inUse) || u.InUse+u.Free != int64(*total) || *total > limit {
					t.Fatalf("%+v, with %d in use and %d allocated", u, inUse, *total)
				}
			},
		})
		if pool.Close(); *total != 0 {
			t.Fatalf("Close left %d bytes", *total)
		}
	})
}

func TestRetainedArrayKeepsItsBlockPastClose(t *testing.T) {
	pool, _ := countingPool(1<<20, 1<<20)
	block, err := pool.Get(100)
	if err != nil {
		t.Fatal(err)
	}
	var a Array
	a.Own(pool, block, 100)
	a.Retain()
	a.Close()
	if _, ok := a.Retain(); ok || pool.Usage().InUse == 0 {
		t.Errorf("after Close, Retain gives %v and %d bytes are in use", ok, pool.Usage().InUse)
	}
	a.Release()
	a.Close()
	if again, _ := pool.Get(100); again != block || pool.Usage().Free != 0 {
		t.Errorf("the block did not come back exactly once: %+v", pool.Usage())
	}
}

func TestTheNewestSmallArraysAreReclaimedToo(t *testing.T) {
	const limit = 4 * minBlock
	pool, _ := countingPool(limit, limit)
	for i := range 3 * len(pool.young) {
		block, err := pool.Get(minBlock << (i % 3))
		if err != nil {
			t.Fatalf("block %d: %v", i, err)
		}
		new(Array).Own(pool, block, minBlock)
	}
}
