package random

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/clove/clove/nd"
)

// A saved RANLUX is the magic text, then little-endian uint32s: p, the number of
// streams, each one's 24 values (oldest first), borrow and taken, and the CRC-32 of
// all the bytes before it.
const (
	ranluxMagic = "RANLUX24"
	headBytes   = len(ranluxMagic) + 8
	luxBytes    = 26 * 4
)

// Save returns the state after all the fills so far. Every later release will read it.
func (r *Ranlux) Save(ctx context.Context) ([]byte, error) {
	if r == nil || r.streams == nil {
		return nil, fmt.Errorf("random: Ranlux.Save: %w", errNoRanlux)
	}
	var streams []lux
	err := r.alone(ctx, func() (err error) {
		streams, err = nd.Get[lux](ctx, r.streams.Device(), r.streams)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("random: Ranlux.Save: %w", err)
	}
	data := append(make([]byte, 0, headBytes+len(streams)*luxBytes+4), ranluxMagic...)
	put := func(words ...uint32) {
		for _, word := range words {
			data = binary.LittleEndian.AppendUint32(data, word)
		}
	}
	put(uint32(r.p), uint32(len(streams)))
	for _, l := range streams {
		put(l.ring[l.oldest:]...)
		put(l.ring[:l.oldest]...)
		put(l.borrow, l.taken)
	}
	put(crc32.ChecksumIEEE(data))
	return data, nil
}

// RestoreRanlux returns a generator that goes on, on any device, from where
// [Ranlux.Save] was called.
func RestoreRanlux(dev *nd.Device, saved []byte) (*Ranlux, error) {
	streams, p, err := parseRanlux(saved)
	if err != nil {
		return nil, fmt.Errorf("random.RestoreRanlux: %w", err)
	}
	return upload("RestoreRanlux", dev, streams, p)
}

func parseRanlux(saved []byte) (streams []lux, p int, err error) {
	rest, ok := bytes.CutPrefix(saved, []byte(ranluxMagic))
	if !ok {
		return nil, 0, fmt.Errorf("the data does not start with %q, so Ranlux.Save did not write it", ranluxMagic)
	}
	if len(saved) < headBytes {
		return nil, 0, fmt.Errorf("the state is cut short, at %d bytes", len(saved))
	}
	next := func() uint32 {
		word := binary.LittleEndian.Uint32(rest)
		rest = rest[4:]
		return word
	}
	s := ranluxSettings{p: int(next()), streams: int(next())}
	if err := s.check(); err != nil {
		return nil, 0, fmt.Errorf("the state is damaged: %w", err)
	}
	end := headBytes + s.streams*luxBytes
	if len(saved) != end+4 {
		return nil, 0, fmt.Errorf("the state has %d bytes, but one of %d streams has %d", len(saved), s.streams, end+4)
	}
	if crc32.ChecksumIEEE(saved[:end]) != binary.LittleEndian.Uint32(saved[end:]) {
		return nil, 0, errors.New("the state is damaged: its checksum is wrong")
	}
	streams = make([]lux, s.streams)
	for i := range streams {
		l := &streams[i]
		for k := range l.ring {
			l.ring[k] = next()
		}
		l.borrow, l.taken = next(), next()
		// The recurrence has two fixed points.
		lowest, highest := slices.Min(l.ring[:]), slices.Max(l.ring[:])
		stuck := lowest == highest && lowest == l.borrow*0xffffff
		if highest > 0xffffff || l.borrow > 1 || l.taken > 23 || stuck {
			return nil, 0, fmt.Errorf("stream %d is not in a state that RANLUX can be in", i)
		}
	}
	return streams, s.p, nil
}
