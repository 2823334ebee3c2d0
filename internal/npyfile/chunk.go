package npyfile

import "github.com/clove/clove/nd"

// chunkBytes is the most of an array that one buffer holds.
const chunkBytes = 8 << 20

// eachChunk calls visit with views that cover v in row-major order. Each has at
// most the given number of elements.
func eachChunk(v nd.Expr, most int, visit func(chunk nd.Expr) error) error {
	if err := v.Err(); err != nil {
		return err
	}
	if v.Size() <= most {
		return visit(v)
	}
	rows := v.Shape()[0]
	height := most / (v.Size() / rows)
	for row := 0; row < rows; row += max(height, 1) {
		var err error
		if height == 0 {
			err = eachChunk(v.Slice("?", row), most, visit)
		} else {
			err = visit(v.Slice("?:?", row, min(row+height, rows)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
