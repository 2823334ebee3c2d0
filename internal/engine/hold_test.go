package engine

import (
	"testing"

	"github.com/clove/clove/cl"
)

type idleMemory struct{}

func (idleMemory) Free() {}

func (idleMemory) Buffer() *cl.Buffer[byte] { return nil }

func TestHeldBlockIsReusedOnlyAfterItsRelease(t *testing.T) {
	p := NewPool(1<<20, 1<<20, func(int) (Memory, error) { return idleMemory{}, nil })
	get := func() *Block {
		block, err := p.Get(256)
		if err != nil {
			t.Fatal(err)
		}
		return block
	}
	block, kept := get(), get()
	first, second := p.Hold(block, nil, kept), p.Hold(block)
	p.Put(block)
	first()
	if other := get(); other == block || other == kept {
		t.Error("a block that is held, or was never put back, is lent again")
	}
	second()
	if get() != block || p.Usage().InUse != 3*256 {
		t.Errorf("the block is not reused, with %d bytes in use", p.Usage().InUse)
	}
}
