package capture

import (
	_ "embed" // for the kernel
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/diagnose/child"
)

//go:embed kernels/address.cl
var addressSource string

var (
	invalidAccess = regexp.MustCompile(`^Invalid (read|write) of size \d+ at global memory address 0x([0-9a-f]+)`)
	sourceLine    = regexp.MustCompile(`At line (\d+)`)
)

// isLogged reports whether the device checks each access itself, and writes a log that we can
// read. Only a child's environment names one.
func isLogged(q *cl.Queue) bool {
	return q.Device().Traits().Family == cl.Oclgrind && child.OwnsProcess()
}

// simulatorFindings reads Oclgrind's log, and returns the first finding of each sort.
func (s *session) simulatorFindings() ([]Finding, error) {
	log, err := os.ReadFile(s.order.Log)
	if err != nil || strings.TrimSpace(string(log)) == "" {
		return nil, err
	}
	if err := s.findAddresses(); err != nil {
		return nil, err
	}
	var findings []Finding
	for entry := range strings.SplitSeq(string(log), "\n\n") {
		if entry = strings.TrimLeft(entry, "\n"); entry == "" || entry[0] == '\t' || strings.HasPrefix(entry, "Oclgrind:") {
			continue
		}
		headline, _, _ := strings.Cut(entry, "\n")
		p := Finding{Kind: Simulator, Summary: "kernel " + s.Kernel + ": " + headline}
		if m := invalidAccess.FindStringSubmatch(headline); m != nil {
			address, _ := strconv.ParseUint(m[2], 16, 64) // the pattern admits only a number
			p = s.blame(fault{verb: strings.Replace(m[1], "write", "wrote", 1), address: address})
		} else if strings.HasPrefix(headline, "Invalid read") || strings.HasPrefix(headline, "Invalid write") {
			p.Kind = OutOfBounds
		}
		if m := sourceLine.FindStringSubmatch(entry); m != nil {
			p.Summary += " (line " + m[1] + ")"
		}
		if !slices.ContainsFunc(findings, func(q Finding) bool { return q.Kind == p.Kind && q.Argument == p.Argument }) {
			findings = append(findings, p)
		}
	}
	return findings, nil
}

func (s *session) findAddresses() error {
	c := s.queue.Context()
	program, err := c.Build(addressSource, cl.NoCache())
	if err != nil {
		return err
	}
	k, err := program.Kernel("address")
	if err != nil {
		return err
	}
	answer, err := cl.NewBuffer[uint64](c, 1)
	if err != nil {
		return err
	}
	for _, a := range s.allocations {
		if err := k.Launch(s.queue, cl.Global(1), a.whole, answer); err != nil {
			return err
		}
		base := []uint64{0}
		if err := answer.Read(s.queue, 0, base); err != nil {
			return err
		}
		// Oclgrind keeps a buffer's number in the top 16 bits of an address.
		a.base, a.reach = base[0], 1<<46
	}
	return nil
}
