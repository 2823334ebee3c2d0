package vector

import "unsafe"

// Cipher is a counter-based generator of blocks of four words.
type Cipher struct {
	entry uintptr
	set   *Set
}

// Cipher returns philox or threefry, or nil.
func (s *Set) Cipher(name string) *Cipher {
	if entry, _ := s.find(name); entry != 0 {
		return &Cipher{entry, s}
	}
	return nil
}

// Run writes the first blocks of those with the given numbers, and returns how many: all that fill
// a vector. The schedule has the halves of the first block's counter, and then the round keys.
func (c *Cipher) Run(blocks unsafe.Pointer, numbers []int64, schedule *[26]uint64) int {
	lanes := c.set.Bytes / 8
	passes := len(numbers) / lanes
	if passes > 0 {
		enter(c.entry, c.set.masks, 1, passes, 1, 0, &[4]Operand{{At: blocks}, {At: unsafe.Pointer(&numbers[0])}, {At: unsafe.Pointer(schedule)}})
	}
	return passes * lanes
}
