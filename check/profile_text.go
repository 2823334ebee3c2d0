package check

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"
)

// printedKernels is how many kernels have a line of their own.
const printedKernels = 20

// String returns a table of where the time went, and the verdict.
func (p *Profile) String() string {
	if p == nil {
		return "no profile"
	}
	var text strings.Builder
	fmt.Fprintf(&text, "Profile of %s: %s\n", p.Device, shortTime(p.Elapsed))
	if p.CopyBandwidth > 0 {
		fmt.Fprintf(&text, "The device copies at %s/s, and a launch costs %s.\n", shortBytes(p.CopyBandwidth), shortTime(p.LaunchTime))
	}
	text.WriteString("\n")
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "time\tshare\tcalls\tbytes\tof copy\tbound by\t  what")
	other := p.Elapsed
	row := func(took time.Duration, calls, bytes, ofCopy string, bound Bound, what string) {
		other -= took
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t  %s\n",
			shortTime(took), percent(float64(took)/float64(max(p.Elapsed, 1))), calls, bytes, ofCopy, bound, what)
	}
	moved := func(k KernelTotal, what string) {
		bytes, ofCopy := shortBytes(float64(k.Bytes)), ""
		if k.BytesGuessed {
			bytes = "~" + bytes
		}
		if k.Share > 0 {
			ofCopy = percent(k.Share)
		}
		row(k.Time, fmt.Sprint(k.Calls), bytes, ofCopy, k.Bound, what)
	}
	if b := p.Builds; b.Programs > 0 {
		row(b.Time, fmt.Sprint(b.Programs), "", "", "", fmt.Sprintf("building (%d from the disk cache)", b.Cached))
	}
	for i, t := range []TransferTotal{p.Uploads, p.Downloads} {
		if t.Count > 0 {
			moved(KernelTotal{Calls: t.Count, Time: t.Time, Bytes: t.Bytes, Share: t.Share}, []string{"uploads", "downloads"}[i])
		}
	}
	var rest KernelTotal
	for i, k := range p.Kernels {
		if i >= printedKernels {
			rest.Calls, rest.Time, rest.Bytes = rest.Calls+k.Calls, rest.Time+k.Time, rest.Bytes+k.Bytes
			rest.BytesGuessed = rest.BytesGuessed || k.BytesGuessed
			continue
		}
		what := k.Name
		if k.Size != "" {
			what += " over " + k.Size
		}
		if k.Launches != k.Calls {
			what += fmt.Sprintf(", in %d launches", k.Launches)
		}
		moved(k, what)
	}
	if more := len(p.Kernels) - printedKernels; more > 0 {
		moved(rest, fmt.Sprintf("%d more kernels", more))
	}
	if other > 0 {
		row(other, "", "", "", "", "elsewhere")
	}
	_ = table.Flush() // a Builder takes everything
	for _, paragraph := range append([]string{p.Verdict}, p.Notes...) {
		text.WriteString("\n" + strings.ReplaceAll(paragraph, ". ", ".\n"))
	}
	return text.String()
}

// threeDigits writes x with the largest unit that leaves it at least 1. Each is 1000 of the last.
func threeDigits(x float64, units ...string) string {
	for x >= 999.5 && len(units) > 1 {
		x, units = x/1000, units[1:]
	}
	if x >= 100 {
		return fmt.Sprintf("%.0f %s", x, units[0])
	}
	return strconv.FormatFloat(x, 'g', 3, 64) + " " + units[0]
}

func shortTime(d time.Duration) string { return threeDigits(float64(d), "ns", "µs", "ms", "s") }

func shortBytes(n float64) string { return threeDigits(n, "B", "kB", "MB", "GB", "TB") }

func percent(fraction float64) string {
	if fraction > 0 && fraction < 0.0005 {
		return "<0.1%"
	}
	if fraction < 0.0995 {
		return fmt.Sprintf("%.1f%%", 100*fraction)
	}
	return fmt.Sprintf("%.0f%%", 100*fraction)
}
