package random

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var algorithmNames = []string{philoxAlgorithm: "philox4x32-10", threefryAlgorithm: "threefry4x32-20"}

// keyDigits is the length of each algorithm's key in hexadecimal.
var keyDigits = []int{philoxAlgorithm: 16, threefryAlgorithm: 32}

var statePattern = regexp.MustCompile(`^(\S+)\s+key=([[:xdigit:]]+)\s+counter=([[:xdigit:]]{32})\s+word=([02])$`)

// String returns the generator's whole state, as one line such as
//
//	philox4x32-10 key=000000000000002a counter=00000000000000000000000000000019 word=0
func (g *Generator) String() string {
	g.mu.Lock()
	defer g.mu.Unlock()
	s, word := g.stream, 0
	if g.half {
		word = 2
	}
	key := s.key.hexadecimal()[32-keyDigits[s.algorithm]:]
	return fmt.Sprintf("%s key=%s counter=%s word=%d", algorithmNames[s.algorithm], key, s.counter.hexadecimal(), word)
}

func (c words) hexadecimal() string { return fmt.Sprintf("%08x%08x%08x%08x", c.w, c.z, c.y, c.x) }

// parseWords reads 16 or 32 digits that statePattern has matched.
func parseWords(digits string) words {
	b, _ := hex.DecodeString(strings.Repeat("0", 32-len(digits)) + digits)
	return split(binary.BigEndian.Uint64(b[8:]), binary.BigEndian.Uint64(b))
}

// MarshalText saves the state as [Generator.String] shows it. Every later release
// will read it.
func (g *Generator) MarshalText() ([]byte, error) { return []byte(g.String()), nil }

// UnmarshalText restores a saved state, with its algorithm. After an error g is unchanged.
func (g *Generator) UnmarshalText(text []byte) error {
	line := strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff"))
	parts := statePattern.FindStringSubmatch(line)
	if parts == nil {
		return fmt.Errorf("random: %.120q is not a saved generator, which has the form "+
			`"philox4x32-10 key=<16 hex digits> counter=<32 hex digits> word=<0 or 2>"`, line)
	}
	algorithm := slices.Index(algorithmNames, parts[1])
	if algorithm < 0 {
		return fmt.Errorf("random: the saved generator is a %.40q, and this release has %s", parts[1], strings.Join(algorithmNames, " and "))
	}
	if len(parts[2]) != keyDigits[algorithm] {
		return fmt.Errorf("random: the key of %s has %d digits, not %d", parts[1], keyDigits[algorithm], len(parts[2]))
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.moveTo(Stream{parseWords(parts[2]), parseWords(parts[3]), uint32(algorithm)}, parts[4] == "2")
	return nil
}

// MarshalBinary is [Generator.MarshalText], for package gob.
func (g *Generator) MarshalBinary() ([]byte, error) { return g.MarshalText() }

// UnmarshalBinary is [Generator.UnmarshalText], for package gob.
func (g *Generator) UnmarshalBinary(data []byte) error { return g.UnmarshalText(data) }
