package kernel

import (
	"strconv"

	"github.com/clove/clove/internal/codegen/skeleton"
	"github.com/clove/clove/internal/diagnose/profile"
)

// Launch implements [skeleton.Queue]. In a profile, all of a run's launches go by the kernel's name.
func (c *call) Launch(k skeleton.Kernel, groups, groupSize int, args skeleton.Args) error {
	if r := profile.SlotOf(c.queue.Context()).Load(); r != nil && c.Step.Recorder == nil {
		c.Step = profile.Step{Recorder: r, Work: profile.Work{Name: c.Name, Size: strconv.Itoa(c.count), Bytes: c.traffic(), Guessed: true}}
	}
	return c.Launcher.Launch(k, groups, groupSize, args)
}

// traffic guesses that a run goes once through its memory, or the span's part of what it indexes with i.
func (c *call) traffic() (bytes int64) {
	for _, r := range c.borrowed {
		bytes += int64(r.Len) * int64(r.Elem.Size())
	}
	for i, r := range c.arrays {
		if c.covering[i] && r.Len > c.count {
			bytes -= int64(r.Len-c.count) * int64(r.Elem.Size())
		}
	}
	return bytes
}
