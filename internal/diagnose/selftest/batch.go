package selftest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/formula"
	"github.com/clove/clove/internal/diagnose/child"
	"github.com/clove/clove/internal/driver"
	"github.com/clove/clove/nd"
)

// A batch is operations that share a kernel.
type batch struct {
	ops    []*operation
	kernel *cl.Kernel // built by the first of them to run
	pieces []*batch
}

// batchCases is how many cases make a kernel. Functions are long, and compilers are slow on
// long kernels; all else is an instruction or two.
func batchCases(area string) int {
	if area == "math" {
		return 48
	}
	return 160
}

// operationChecks batches neighbours that are of one area, and need the same of a device.
func operationChecks(ops []*operation) []check {
	var checks []check
	open, cases := map[string]*batch{}, map[*batch]int{}
	for _, op := range ops {
		types := op.types()
		key := fmt.Sprint(op.area, extensions(types), slices.Contains(types, longType) || slices.Contains(types, ulongType))
		if open[key] == nil || cases[open[key]] >= batchCases(op.area) {
			open[key] = new(batch)
		}
		b := open[key]
		b.ops, cases[b] = append(b.ops, op), cases[b]+len(op.widths)
		part := op.area
		if op.area == "math" {
			part += " " + op.result.name
		}
		checks = append(checks, check{area: op.area, name: op.name, part: part, run: func(s *session) error { return b.test(s, op) }})
	}
	return checks
}

func (b *batch) name() string { return b.ops[0].name + " to " + b.ops[len(b.ops)-1].name }

// piece returns the part of the batch that has op, for a driver that needs short kernels.
func (b *batch) piece(op *operation) *batch {
	size := 12
	if op.area == "math" {
		size = 3
	}
	if b.pieces == nil {
		for ops := range slices.Chunk(b.ops, size) {
			b.pieces = append(b.pieces, &batch{ops: ops})
		}
	}
	return b.pieces[slices.Index(b.ops, op)/size]
}

// prepare builds the kernel, and launches it on a case that it lacks, because some drivers
// compile at the first launch.
func (b *batch) prepare(s *session) (err error) {
	if b.kernel != nil {
		return nil
	}
	next := attempt{What: "building " + b.ops[0].name, Reproducer: batchSource(b.ops)}
	if len(b.ops) > 1 {
		next.What, next.Batch = "building a kernel of many operations", b.name()
	}
	s.send(event{Attempt: &next})
	if b.kernel, err = s.build(next.Reproducer, "batch"); err != nil {
		return err
	}
	if err := b.kernel.Launch(s.queue, cl.Global(groupSize).Local(s.group(b.kernel, groupSize)), -1, nil, nil, nil, nil); err != nil {
		return err
	}
	return s.queue.Finish()
}

// A miss is a lane whose result is wrong.
type miss struct {
	width, index int
	got          uint64
}

func (b *batch) test(s *session, op *operation) error {
	for _, t := range op.types() {
		if s.rules.lacks[t] {
			return unsupported("the device has no " + strings.TrimPrefix(t.name, "u"))
		}
	}
	if !child.OwnsProcess() && s.isKnownToHang(op) {
		return unsupported("PoCL 3 can hang in fmod and remainder of doubles, so they are tested only in a child process")
	}
	if s.has(driver.LongSwitch) {
		b = b.piece(op)
	}
	if slices.Contains(s.apart, b.name()) {
		b = &batch{ops: []*operation{op}}
	}
	if err := b.prepare(s); err != nil {
		return err
	}
	position, number := slices.Index(b.ops, op), 0
	if position == len(b.ops)-1 {
		s.own(b.kernel)
	}
	for _, earlier := range b.ops[:position] {
		number += len(earlier.widths)
	}

	lanes := op.lanes(s.rules)
	args := []any{0, nil, nil, nil, nil}
	for i := range op.operands {
		buffer, err := upload(s, op.pack(lanes, i))
		if err != nil {
			return err
		}
		args[1+i] = buffer
	}
	var misses []miss
	for i, width := range op.widths {
		s.attempt(fmt.Sprintf("running %s on %d lanes at a time", op.name, width), op.reproducer(width, lanes[:width*groupSize]))
		out, err := op.output(s, len(lanes))
		if err != nil {
			return err
		}
		args[0], args[4] = number+i, out
		if err := b.kernel.Launch(s.queue, cl.Global(len(lanes)/width).Local(s.group(b.kernel, groupSize)), args...); err != nil {
			return err
		}
		got, err := download(s, out)
		if err != nil {
			return err
		}
		misses = append(misses, op.judge(width, lanes, got)...)
	}
	if len(misses) == 0 {
		return nil
	}
	return op.investigate(s, lanes, misses)
}

// isKnownToHang reports whether the driver may never return from an operation. In the caller's
// process such a kernel would keep a core, and the driver's threads, for good.
func (s *session) isKnownToHang(op *operation) bool {
	return (op.name == "fmod(double)" || op.name == "remainder(double)") &&
		s.queue.Device().Traits().Family == cl.PoCL && strings.HasPrefix(s.info.DriverVersion, "3.")
}

// output returns a buffer for n results, with a pattern that shows any that is not written.
func (op *operation) output(s *session, n int) (*cl.Buffer[byte], error) {
	return upload(s, bytes.Repeat([]byte{0xA5}, n*op.result.size()))
}

func (op *operation) pack(lanes []lane, operand int) []byte {
	var data []byte
	for _, l := range lanes {
		data = binary.LittleEndian.AppendUint64(data, l.x[operand])[:len(data)+op.operands[operand].size()]
	}
	return data
}

func (t *scalar) unpack(data []byte, i int) uint64 {
	var word [8]byte
	copy(word[:], data[i*t.size():(i+1)*t.size()])
	return binary.LittleEndian.Uint64(word[:])
}

func (op *operation) answerAt(width int, l lane) answer {
	if op.truth && width > 1 {
		l.bits = -l.bits & op.result.mask()
	}
	return l.answer
}

func (op *operation) judge(width int, lanes []lane, results []byte) (misses []miss) {
	for i, l := range lanes {
		if got := op.result.unpack(results, i); !op.answerAt(width, l).accepts(op.result, got) {
			misses = append(misses, miss{width, i, got})
		}
	}
	return misses
}

// plainest returns the miss to show: on the narrowest vector, the one that is furthest out.
func (op *operation) plainest(lanes []lane, misses []miss) miss {
	distance := func(m miss) float64 {
		want, got := op.result.float(lanes[m.index].bits), op.result.float(m.got)
		if d := math.Abs(got-want) / max(math.Abs(want), math.Abs(got)); finite(d) {
			return d
		} else if got == want {
			return 0
		}
		return 1
	}
	best := misses[0]
	for _, m := range misses {
		if m.width == best.width && distance(m) > distance(best) {
			best = m
		}
	}
	return best
}

func (op *operation) describe(lanes []lane, m miss, misses []miss) Finding {
	vector := lanes[m.index-m.index%m.width:][:m.width]
	summary := strings.ReplaceAll(op.expression, "$N", suffix(m.width))
	if op.result == storedHalf {
		summary = "vstore_half" + suffix(m.width) + op.rounding + "(a)"
	}
	summary += " is wrong"
	if m.width > 1 {
		summary += fmt.Sprintf(" in lane %d", m.index%m.width)
	}
	for i, t := range op.operands {
		values := tabulate(m.width, func(j int) string { return t.text(vector[j].x[i]) })
		summary += fmt.Sprintf("%s %c = (%s%s)(%s)", []string{" for", ",", ","}[i], 'a'+i, t.name, suffix(m.width), strings.Join(values, ", "))
	}
	widths := slices.Compact(tabulate(len(misses), func(i int) string { return fmt.Sprint(misses[i].width) }))
	summary += fmt.Sprintf("; %d of %d results are wrong, at width %s", len(misses), len(lanes)*len(op.widths), strings.Join(widths, ", "))
	return Finding{Summary: summary, Expected: op.answerAt(m.width, lanes[m.index]).text(op.result), Actual: op.result.text(m.got)}
}

// investigate reports a wrong result, then cuts it down, then tries Clove on it. Each stage
// is reported before the next, which may be the one that crashes.
func (op *operation) investigate(s *session, lanes []lane, misses []miss) error {
	m := op.plainest(lanes, misses)
	f := op.describe(lanes, m, misses)
	// A fault in code that spans work-items needs the whole work-group.
	for _, n := range []int{m.width, m.width * groupSize} {
		part := lanes[m.index-m.index%n:][:n]
		source := comment(fmt.Sprintf("out[%d] should be %s. The driver gave %s.", m.index%n, f.Expected, f.Actual)) + op.reproducer(m.width, part)
		if f.Reproducer == "" {
			f.Reproducer = source
			s.report(f)
		}
		s.attempt("running the reproducer of "+op.name, source)
		got, err := op.reproduce(s, source, n/m.width, n)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(op.judge(m.width, part, got), func(again miss) bool { return again.index == m.index%n }) {
			f.Reproducer, f.Reproduced = source, true
			s.report(f)
			break
		}
	}
	if op.formula == "" {
		return nil
	}
	s.attempt("running Clove's "+op.formula, "")
	got, err := op.throughClove(s, lanes)
	if err != nil {
		return err
	}
	// Only the inputs that the driver got wrong count: on others NumPy and OpenCL may differ.
	failed := map[operands]bool{}
	for _, m := range misses {
		failed[lanes[m.index].x] = true
	}
	f.Workaround = WorkedAround
	if slices.ContainsFunc(op.judge(1, lanes, got), func(m miss) bool { return failed[lanes[m.index].x] }) {
		f.Workaround = NotWorkedAround
	}
	s.report(f)
	return nil
}

// reproduce runs a reproducer, and returns its n results.
func (op *operation) reproduce(s *session, source string, items, n int) ([]byte, error) {
	k, err := s.build(source, "reproduce")
	if err != nil {
		return nil, err
	}
	s.own(k)
	out, err := op.output(s, n)
	if err != nil {
		return nil, err
	}
	if err := k.LaunchRaw(s.queue, cl.Global(items).Local(s.group(k, items)), []cl.RawArg{{Buffer: out}}); err != nil {
		return nil, err
	}
	return download(s, out)
}

// throughClove returns what the operation's formula gives for the lanes.
func (op *operation) throughClove(s *session, lanes []lane) ([]byte, error) {
	vars := formula.Vars{}
	for i, t := range op.operands {
		array, err := nd.Empty(s.clove, t.dtype, len(lanes))
		if err != nil {
			return nil, err
		}
		s.own(array)
		if err := nd.WriteBytes(s.ctx, array, op.pack(lanes, i)); err != nil {
			return nil, err
		}
		vars["abc"[i:i+1]] = array
	}
	got := make([]byte, len(lanes)*op.result.size())
	return got, nd.ReadBytes(s.ctx, s.clove, got, formula.Expr(op.formula, vars).AsType(op.result.dtype))
}
