package vector

// MapNames lists the element-wise routines.
func MapNames() (names []string) {
	for _, d := range index {
		if d.lane != 0 {
			names = append(names, d.name)
		}
	}
	return names
}

// Name is the routine's.
func (m *Map) Name() string { return m.name }
