package check

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/clove/clove/internal/diagnose/profile"
)

// traceEvent is an event of Chrome's Trace Event Format. Its times are in microseconds.
type traceEvent struct {
	Name     string    `json:"name"`
	Category string    `json:"cat,omitempty"`
	Phase    string    `json:"ph"`
	Start    float64   `json:"ts"`
	Duration float64   `json:"dur"`
	Process  int       `json:"pid"`
	Thread   int       `json:"tid"`
	Args     traceArgs `json:"args"`
}

type traceArgs struct {
	Name     string `json:"name,omitempty"` // of a process or thread
	Size     string `json:"size,omitempty"`
	Function string `json:"function,omitempty"`
	Bytes    int64  `json:"bytes,omitempty"`
}

var traceCategories = [...]string{profile.Kernel: "kernel", profile.Upload: "upload", profile.Download: "download", profile.Build: "build"}

// WriteTrace writes the first 100,000 builds, transfers and launches as a timeline in Chrome's
// JSON trace format, which https://ui.perfetto.dev opens. The timeline is no part of a profile's
// own JSON, so one that was decoded gives an error.
func (p *Profile) WriteTrace(w io.Writer) error {
	if p == nil {
		return errors.New("check: the profile is nil")
	}
	if len(p.spans) == 0 && (len(p.Kernels) > 0 || p.Builds.Programs+p.Uploads.Count+p.Downloads.Count > 0) && !p.recorded {
		return errors.New("check: a profile that was decoded has no timeline; write the trace of the one that Stop returned")
	}
	const process = 1
	events := []traceEvent{{Name: "process_name", Phase: "M", Process: process, Args: traceArgs{Name: p.Device}}}
	// Events on one thread may not overlap, so each category has as many as it needs.
	type lane struct {
		kind profile.Kind
		free time.Duration
	}
	var lanes []lane
	for _, s := range slices.SortedStableFunc(slices.Values(p.spans), func(a, b profile.Span) int { return cmp.Compare(a.Start, b.Start) }) {
		category := traceCategories[s.Kind]
		i := slices.IndexFunc(lanes, func(l lane) bool { return l.kind == s.Kind && l.free <= s.Start })
		if i < 0 {
			i, lanes = len(lanes), append(lanes, lane{kind: s.Kind})
			events = append(events, traceEvent{Name: "thread_name", Phase: "M", Process: process, Thread: i + 1, Args: traceArgs{Name: category + "s"}})
		}
		lanes[i].free = s.Start + s.Time
		events = append(events, traceEvent{
			Name: cmp.Or(s.Name, category), Category: category, Phase: "X", Process: process, Thread: i + 1,
			Start: float64(s.Start) / 1e3, Duration: float64(s.Time) / 1e3,
			Args: traceArgs{Size: s.Size, Function: s.Part, Bytes: s.Bytes},
		})
	}
	if err := json.NewEncoder(w).Encode(map[string][]traceEvent{"traceEvents": events}); err != nil {
		return fmt.Errorf("check: writing the trace: %w", err)
	}
	return nil
}
