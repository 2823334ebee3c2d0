package spirv

import (
	"bytes"
	"os"
	"testing"
)

func sample(t testing.TB) []byte {
	t.Helper()
	program, err := os.ReadFile("testdata/sample.bin")
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func count(list []instruction, op uint32) (n int) {
	for _, i := range list {
		if i.op == op {
			n++
		}
	}
	return n
}

func TestEditsTouchWhatMeetsAFault(t *testing.T) {
	for name, c := range map[string]struct {
		edit  func(*Module)
		op    uint32
		added int
	}{
		"both copies lose their size":      {(*Module).TypeCopies, opCopyMemorySized, -2},
		"only the padded copy is of words": {(*Module).TypeCopies, opBitcast, 2},
		"three buffers vary":               {(*Module).VaryPointers, opConvertUToPtr, 3},
		"one load is hidden":               {(*Module).HideHalfLoads, opIAdd, 1},
	} {
		m := Parse(sample(t))
		before := count(m.code, c.op)
		c.edit(m)
		if added := count(Parse(m.Binary()).code, c.op) - before; added != c.added || !m.Changed() {
			t.Errorf("%s: %d instructions were added, want %d", name, added, c.added)
		}
	}
}

func TestOtherBinariesAreNotRead(t *testing.T) {
	program := sample(t)
	later := bytes.Clone(program)
	later[8]++
	for name, other := range map[string][]byte{"empty": nil, "PTX": []byte(".version 8.0\n.target sm_90\n"), "cut": program[:len(program)-4], "later format": later} {
		if Parse(other) != nil {
			t.Errorf("%s was read", name)
		}
	}
}

func FuzzModule(f *testing.F) {
	f.Add(sample(f))
	f.Fuzz(func(t *testing.T, program []byte) {
		m := Parse(program)
		if m == nil {
			return
		}
		if !bytes.Equal(m.Binary(), program) {
			t.Fatal("a module that was not edited has changed")
		}
		m.TypeCopies()
		m.VaryPointers()
		m.HideHalfLoads()
		if Parse(m.Binary()) == nil && len(program) < 1<<16 { // a longer one may have an instruction that cannot grow
			t.Fatal("the edited module cannot be read")
		}
	})
}
