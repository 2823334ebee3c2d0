package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/clove/clove/internal/diagnose/profile"
)

const (
	// memoryShare is the share of the copy bandwidth from which a kernel is bound by memory. It is
	// below a half, because an argument that is both read and written is guessed at half its traffic.
	memoryShare = 0.4
	// shortLaunches is how many times the cost of a launch a kernel may take, and be bound by it.
	shortLaunches = 2
)

func (s deviceSpeed) share(bytes int64, took time.Duration) float64 {
	if took <= 0 || s.copy <= 0 {
		return 0
	}
	return float64(bytes) / took.Seconds() / s.copy
}

// judgeProfile draws the conclusions from a record.
func judgeProfile(device string, record profile.Record, speed deviceSpeed) *Profile {
	p := &Profile{
		Device: device, Elapsed: record.Elapsed, CopyBandwidth: speed.copy, LaunchTime: speed.launch,
		Builds:  BuildTotal{Programs: record.Builds, Cached: record.CachedBuilds, Time: record.Building},
		Kernels: []KernelTotal{}, spans: record.Spans, recorded: true,
	}
	var commands int64
	for _, t := range record.Totals {
		commands += t.Commands
		share := speed.share(t.Bytes, t.Time)
		switch t.Kind {
		case profile.Upload:
			p.Uploads = TransferTotal{t.Calls, t.Bytes, t.Time, share}
		case profile.Download:
			p.Downloads = TransferTotal{t.Calls, t.Bytes, t.Time, share}
		default:
			k := KernelTotal{
				Name: t.Name, Size: t.Size, Calls: t.Calls, Launches: t.Commands, Time: t.Time,
				Bytes: t.Bytes, BytesGuessed: t.Guessed, Share: share,
			}
			if speed.copy > 0 && (t.Time > 0 || record.Untimed == 0) {
				k.Bound = boundOfKernel(t, share, speed)
			}
			p.Kernels = append(p.Kernels, k)
		}
	}
	slices.SortStableFunc(p.Kernels, func(a, b KernelTotal) int { return cmp.Compare(b.Time, a.Time) })
	if record.Untimed > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("%d of %d commands have no time. They failed, or were queued too far ahead, "+
			"or are in an out-of-order queue, which needs cl.Profiling.", record.Untimed, commands))
	}
	if record.Dropped > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("The trace lacks the last %d events. The totals have them all.", record.Dropped))
	}
	switch {
	case commands == 0:
		p.Verdict = "No kernel or transfer ran."
	case 2*record.Untimed > commands:
		p.Verdict = "There is no verdict, since most commands have no time."
	case speed.copy <= 0:
		p.Verdict = "There is no verdict without the device's copy bandwidth."
	default:
		p.judge()
	}
	return p
}

func boundOfKernel(t profile.Total, share float64, speed deviceSpeed) Bound {
	switch short := shortLaunches * time.Duration(t.Commands) * speed.launch; {
	case t.Time <= short:
		return BoundByLaunches
	case share >= memoryShare:
		return BoundByMemory
	case t.Time <= short+speed.wake:
		return BoundByLaunches
	case !t.Guessed && t.Operations < t.Bytes:
		// No device is slowed by one addition for each byte. This is a sort or a gather.
		return BoundByMemory
	}
	return BoundByArithmetic
}

// judge finds the bound that has the most time.
func (p *Profile) judge() {
	spent := map[Bound]time.Duration{BoundByTransfers: p.Uploads.Time + p.Downloads.Time}
	work := spent[BoundByTransfers]
	var short int64
	for _, k := range p.Kernels {
		took := k.Time
		if k.Bound == BoundByLaunches {
			took = max(took, time.Duration(k.Launches)*p.LaunchTime)
			short += k.Launches
		}
		spent[k.Bound] += took
		work += took
	}
	p.Bound = slices.MaxFunc([]Bound{BoundByTransfers, BoundByLaunches, BoundByMemory, BoundByArithmetic},
		func(a, b Bound) int { return cmp.Compare(spent[a], spent[b]) })

	var text strings.Builder
	if p.Builds.Time > work {
		fmt.Fprintf(&text, "Building dominates: it took %s, and the work %s. A process builds each program once, and later ones load it from the disk cache. "+
			"The work itself is bound", shortTime(p.Builds.Time), shortTime(work))
	} else {
		text.WriteString("Bound")
	}
	fmt.Fprintf(&text, " by %s (%s of the work). ", p.Bound, percent(float64(spent[p.Bound])/float64(max(work, 1))))
	var longest KernelTotal
	if i := slices.IndexFunc(p.Kernels, func(k KernelTotal) bool { return k.Bound == p.Bound }); i >= 0 {
		longest = p.Kernels[i]
	}
	switch {
	case p.Bound == BoundByTransfers:
		fmt.Fprintf(&text, "Moving %s took %s. Keep data on the device between steps, or do more with it there.",
			shortBytes(float64(p.Uploads.Bytes+p.Downloads.Bytes)), shortTime(spent[p.Bound]))
	case p.Bound == BoundByLaunches:
		fmt.Fprintf(&text, "A launch costs %s, and %d did little more than that. Use larger arrays, or do more in one kernel.",
			shortTime(p.LaunchTime), short)
	case p.Bound == BoundByArithmetic:
		fmt.Fprintf(&text, "The longest such kernel moves its data at only %s of the copy bandwidth, so its time goes in the work on each element: "+
			"operations, or loading the same data again. Do less for each element.", percent(longest.Share))
	case longest.Share >= memoryShare:
		fmt.Fprintf(&text, "The longest such kernel runs at %s of the copy bandwidth. To go much faster, move fewer bytes: fuse steps, or use narrower types.",
			percent(longest.Share))
	default:
		fmt.Fprintf(&text, "The longest such kernel does little arithmetic, yet reaches only %s of the copy bandwidth, "+
			"as happens with several passes over the data, or with scattered accesses.", percent(longest.Share))
	}
	if other := p.Elapsed - p.Builds.Time - work; other > p.Elapsed/2 {
		fmt.Fprintf(&text, " But %s of the elapsed time went elsewhere: in the program, in the driver, or in profiling.",
			percent(float64(other)/float64(p.Elapsed)))
	}
	p.Verdict = text.String()
}
