package host

// bands cuts a table's rows. Where the last of their axes is long enough, no band crosses from one
// of its lines to the next, so that a tile's rows are evenly spaced in memory.
type bands struct {
	// There are count bands of up to height rows, and perGroup of them in each group of rows.
	count, height   int
	group, perGroup int
}

func bandsOf(rows, lastRows, most int) bands {
	b := bands{group: rows, height: min(rows, most)}
	if 2*lastRows > most {
		b.group, b.height = lastRows, ceilDiv(lastRows, ceilDiv(lastRows, most))
	}
	b.perGroup = ceilDiv(b.group, b.height)
	b.count = rows / b.group * b.perGroup
	return b
}

// band returns the first row of band number i, and how many it has.
func (b *bands) band(i int) (row, rows int) {
	within := i % b.perGroup * b.height
	return i/b.perGroup*b.group + within, min(b.height, b.group-within)
}

// evenPart is the length, up to most, of nearly equal parts of n. They end with whole vectors if they can.
func evenPart(n, most int) int {
	if n <= most {
		return n
	}
	return min(most, ceilDiv(ceilDiv(n, ceilDiv(n, most)), cacheLine)*cacheLine)
}
