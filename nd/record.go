package nd

import (
	"github.com/clove/clove/internal/diagnose/profile"
	"github.com/clove/clove/internal/engine/host"
)

func init() {
	profile.HostSlot = func(d any) *profile.Slot { return &d.(*Device).engine().(*host.Engine).Recorder }
}
