package npyfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"github.com/clove/clove/internal/compile/graph"
	"github.com/clove/clove/nd"
)

const (
	// Magic is what a .npy file starts with.
	Magic = "\x93NUMPY"
	// maxHeader is far more than any struct's description needs.
	maxHeader = 1 << 20
	// alignment is what the elements' offset in a file is a multiple of.
	alignment = 64
)

type header struct {
	element *element
	shape   []int
	fortran bool
	// length is the size of the header in the file, and bytes that of the elements.
	length, bytes int64
}

// readHeader reads no byte beyond the header.
func readHeader(r io.Reader) (*header, error) {
	var start [len(Magic) + 2 + 4]byte
	n, err := io.ReadFull(r, start[:len(Magic)+2])
	switch seen := start[:n]; {
	case errors.Is(err, io.EOF):
		return nil, fmt.Errorf("not a .npy file: it is empty (%w)", err)
	case err != nil && !errors.Is(err, io.ErrUnexpectedEOF):
		return nil, err
	case bytes.HasPrefix(seen, []byte("PK")):
		return nil, errors.New("not a .npy file but a zip archive, as an .npz file is; open it as an archive")
	case n > 1 && seen[0] == 0x80 && seen[1] <= 5:
		return nil, errors.New("not a .npy file but pickled Python objects, which only Python can read; save them with numpy.save")
	case !strings.HasPrefix(Magic, string(seen[:min(n, len(Magic))])):
		return nil, fmt.Errorf("not a .npy file: it starts with %q", seen)
	case err != nil:
		return nil, Truncated(err, "header")
	}
	major, minor := start[len(Magic)], start[len(Magic)+1]
	if major < 1 || major > 3 || minor != 0 {
		return nil, fmt.Errorf("format version %d.%d is not supported, only 1.0, 2.0 and 3.0", major, minor)
	}
	end := len(start)
	if major == 1 {
		end -= 2
	}
	if _, err := io.ReadFull(r, start[n:end]); err != nil {
		return nil, Truncated(err, "header")
	}
	length := binary.LittleEndian.Uint32(start[n:])
	if length > maxHeader {
		return nil, fmt.Errorf("the header has %d bytes, more than the limit of %d", length, maxHeader)
	}
	raw := make([]byte, length)
	if _, err := io.ReadFull(r, raw); err != nil {
		return nil, Truncated(err, "header")
	}
	text := string(raw)
	if major < 3 { // Latin-1
		runes := make([]rune, len(raw))
		for i, b := range raw {
			runes[i] = rune(b)
		}
		text = string(runes)
	}
	h, err := parseHeader(text)
	if err != nil {
		return nil, err
	}
	h.length = int64(end + len(raw))
	return h, nil
}

// Truncated explains an end of the input within some part of a file.
// Truncated turns the end of a file into an error that names the part which is cut short.
func Truncated(err error, part string) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return fmt.Errorf("the file is truncated within its %s: %w", part, io.ErrUnexpectedEOF)
	}
	return err
}

func parseHeader(text string) (*header, error) {
	dictionary, err := parseLiteral(text)
	if err != nil {
		return nil, err
	}
	entries := map[string]literal{}
	for i := 0; dictionary.kind == dictLiteral && i < len(dictionary.items); i += 2 {
		entries[dictionary.items[i].text] = dictionary.items[i+1]
	}
	order := entries["fortran_order"]
	if len(entries) != 3 || entries["descr"].kind == 0 || order.kind != boolLiteral || entries["shape"].kind != tupleLiteral {
		return nil, errors.New("the header is damaged: expected a dictionary of descr, fortran_order (a bool) and shape (a tuple)")
	}
	h := &header{fortran: order.number == 1}
	if h.element, err = elementOf(entries["descr"]); err != nil {
		return nil, err
	}
	if h.shape, err = shapeOf(entries["shape"]); err != nil {
		return nil, err
	}
	high, low := bits.Mul64(uint64(graph.Count(h.shape)), uint64(h.element.size))
	if high != 0 || low > math.MaxInt64 {
		return nil, fmt.Errorf("shape %s is too large", graph.FormatShape(h.shape))
	}
	h.bytes = int64(low)
	return h, nil
}

// shapeOf returns a shape whose count does not overflow.
func shapeOf(l literal) ([]int, error) {
	if l.kind != tupleLiteral {
		l.items = []literal{l}
	}
	shape := make([]int, len(l.items))
	for i, item := range l.items {
		if item.kind != intLiteral {
			return nil, errors.New("the header is damaged: a shape must be a tuple of integers")
		}
		shape[i] = item.number
	}
	return shape, graph.CheckShape(shape, graph.Uint8)
}

// formatHeader returns all of a file before its elements.
func formatHeader(dtype nd.DType, shape []int, fortran bool) []byte {
	order, growing := "False", 0
	if fortran {
		order, growing = "True", len(shape)-1
	}
	text := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }", describe(dtype), order, tuple(shape))
	if len(shape) > 0 {
		// As in NumPy's files, the slowest axis has room to grow in place.
		const digits = 21
		text += strings.Repeat(" ", digits-len(strconv.Itoa(shape[growing])))
	}
	padded := func(start int) string {
		return text + strings.Repeat(" ", alignment-(start+len(text)+1)%alignment) + "\n"
	}
	if short := padded(len(Magic) + 4); len(short) <= math.MaxUint16 {
		return append(binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(len(short))), short...)
	}
	long := padded(len(Magic) + 6)
	return append(binary.LittleEndian.AppendUint32([]byte(Magic+"\x02\x00"), uint32(len(long))), long...)
}
