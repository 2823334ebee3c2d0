package nd

import (
	"github.com/clove/clove/internal/host"
	"github.com/clove/clove/internal/profile"
)

func init() {
	profile.HostSlot = func(d any) *profile.Slot { return &d.(*Device).engine.(*host.Engine).Recorder }
}
