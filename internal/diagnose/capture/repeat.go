package capture

import (
	"fmt"
	"strings"
)

// A repeater finds results that are not the same each time.
type repeater struct {
	*Launch
	tolerance Tolerance
	// launch runs the kernel, with other bytes in the guard zones of the flipped allocations.
	launch func(flipped func(allocation int) bool) ([]*Array, error)
	// names has the arguments of each allocation.
	names [][]string
}

func (r repeater) repeat(times int) ([]Finding, error) {
	first, err := r.launch(func(int) bool { return false })
	for n := 2; n <= times && err == nil; n++ {
		flip := n%2 == 0
		var results []*Array
		if results, err = r.launch(func(int) bool { return flip }); err != nil {
			break
		}
		findings := r.tolerance.differences(r.Launch, results, first, Unstable, fmt.Sprintf("changed between launch 1 and launch %d", n))
		if len(findings) == 0 {
			continue
		}
		if flip {
			if reads, err := r.readsOutside(first); err != nil || len(reads) > 0 {
				return reads, err
			}
		}
		return findings, nil
	}
	return nil, err
}

// readsOutside finds the allocations whose guard zones decide the results. A race could pass
// for that by chance, so the results must follow the guards to and fro, several times.
func (r repeater) readsOutside(first []*Array) ([]Finding, error) {
	const rounds = 4
	differences := func(got, want []*Array) []Finding { return r.tolerance.differences(r.Launch, got, want, "", "") }
	var findings []Finding
	for g, names := range r.names {
		var flipped []*Array
		var effects []Finding
		for round := range 2 * rounds {
			results, err := r.launch(func(other int) bool { return other == g && round%2 == 0 })
			if err != nil {
				return nil, err
			}
			if round == 0 {
				if flipped, effects = results, differences(results, first); len(effects) == 0 {
					break
				}
			}
			if len(differences(results, [][]*Array{flipped, first}[round%2])) > 0 {
				return nil, nil
			}
		}
		if len(effects) > 0 {
			findings = append(findings, Finding{Kind: OutOfBounds, Argument: names[0], Summary: fmt.Sprintf(
				"kernel %s read out of bounds: %s depends on the memory just outside %s",
				r.Kernel, effects[0].Difference.First.place(effects[0].Argument), strings.Join(names, " and "))})
		}
	}
	return findings, nil
}
