package skeleton

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
)

func deviceTarget(t *testing.T) Target {
	target, err := TargetOf(cltest.Device(t))
	if err != nil {
		t.Fatal(err)
	}
	return target
}

// onTargets runs a test with the kernels that suit the device, or that CLOVE_TUNING names. With
// GPU kernels it runs the portable ones too, and those for each size of sub-group on offer.
func onTargets(t *testing.T, test func(t *testing.T, target Target)) {
	device, target := cltest.Device(t), deviceTarget(t)
	target.SubGroup = 0
	t.Run(target.Tier.String(), func(t *testing.T) { test(t, target) })
	switch target.Tier {
	case NVIDIA:
		target.Tier, target.Hopper = GPU, false
		t.Run("gpu", func(t *testing.T) { test(t, target) })
	case GPU:
		sizes := subGroupSizes(device.Info(), device.Traits())
		for _, target.SubGroup = range sizes {
			t.Run(fmt.Sprint("subgroup", target.SubGroup), func(t *testing.T) {
				if len(sizes) > 3 && (target.SubGroup == 4 || target.SubGroup == 32) {
					cltest.Full(t) // each size takes seconds to build
				}
				test(t, target)
			})
		}
	}
}

// strictDriver fails its test where a [Driver] would let the portable kernels replace sub-groups.
type strictDriver struct {
	*Driver
	test *testing.T
}

func newStrictDriver(t *testing.T, q *cl.Queue, target Target) strictDriver {
	return strictDriver{cltest.Keep(NewDriver(q.Context(), target), nil)(t), t}
}

// reversedSubGroups poses as a driver whose sub-groups are not in the order of the local ids.
const reversedSubGroups = "#define get_sub_group_id() (get_num_sub_groups() - 1 - get_sub_group_id())\n"

func (d strictDriver) Compile(source string, names ...string) ([]Kernel, error) {
	subGroups := strings.HasPrefix(source, subGroupDefine)
	if subGroups && d.target.SubGroup == 8 {
		source = strings.Replace(source, "\n", "\n"+reversedSubGroups, 1)
	}
	kernels, err := d.Driver.Compile(source, names...)
	if subGroups && err != nil {
		d.test.Fatalf("sub-groups are not used: %v", err)
	}
	return kernels, err
}

// intelDriver is for Intel's runtime, which offers every extension and several sizes.
func intelDriver(t *testing.T, size int) *Driver {
	if cltest.Device(t).Traits().Family != cl.Intel {
		t.Skip("needs Intel's driver")
	}
	t.Setenv("CLOVE_TUNING", fmt.Sprint("subgroup", size))
	return cltest.Keep(NewDriver(cltest.Queue(t).Context(), deviceTarget(t)), nil)(t)
}

func TestEachSubGroupExtensionGivesTheKnownAnswers(t *testing.T) {
	for _, size := range []int{8, 16, 32} {
		d, hidden := intelDriver(t, size), ""
		for _, extension := range []string{"none", "shuffle_relative", "ballot", "shuffle"} {
			hidden += "#undef cl_khr_subgroup_" + extension + "\n"
			if err := d.checkWarps(Hooks{Source: hidden}); err != nil {
				t.Errorf("size %d, after\n%s%v", size, hidden, err)
			}
		}
	}
}

func TestSubGroupsThatAnswerWronglyOrHaveAnotherSizeAreRefused(t *testing.T) {
	d := intelDriver(t, 16)
	for fault, want := range map[string]string{
		"#define sub_group_shuffle_up(value, distance) (value)":             "wrong answers",
		"#define sub_group_ballot(condition) (uint4)(0)":                    "wrong answers",
		"#define intel_reqd_sub_group_size(n) intel_reqd_sub_group_size(8)": "8 sub-groups of up to 8",
	} {
		if err := d.checkWarps(Hooks{Source: fault}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", fault, err, want)
		}
	}
}

func TestPortableKernelsReplaceSubGroupsOfAnotherSize(t *testing.T) {
	rig := &affineRig{strictDriver: strictDriver{Driver: intelDriver(t, 16)}, Launcher: Launcher{Queue: cltest.Queue(t)}, t: t}
	hooks := affineHooks
	hooks.Source += "#define intel_reqd_sub_group_size(n) intel_reqd_sub_group_size(8)\n"
	const bins, n = 9000, 4096
	keyed, err := NewKeyedSum(rig.Driver, HistogramSpec{Hooks: hooks, Bins: bins}, 4)
	rig.must(err)
	if keyed.target.SubGroup != 0 {
		t.Fatal("a kernel for sub-groups of 16 was kept, though it has 8")
	}
	items, want := randomAffines(rand.New(rand.NewPCG(7, 8)), n), make([]uint32, bins)
	for i := range items {
		items[i].Shift %= 50
		want[items[i].Shift] += items[i].Scale
	}
	sums := sent(rig, make([]uint32, bins))
	rig.bind(sent(rig, items), nil, sent(rig, make([]affine, 1)), 0, 1)
	rig.must(keyed.Run(rig, Table{Rows: 1, Columns: n}, n, DriverBuffer{sums.Bytes()}))
	if i := mismatch(fetched(rig, sums), want); i >= 0 {
		t.Errorf("sum %d is wrong", i)
	}
}

// usageCheck is a compiler that notes a program which shuffles or votes.
type usageCheck struct {
	*Driver
	calls string
}

// Compile breaks the sub-group functions, so that only a kernel which calls one fails to link.
func (u *usageCheck) Compile(source string, names ...string) ([]Kernel, error) {
	const broken = "\nuint missing(void);\n#define sub_group_shuffle_up(v, d) missing()\n#define sub_group_ballot(c) (uint4)(missing())\n"
	kernels, err := u.Driver.Compile(strings.Replace(source, "\n", broken, 1), names...)
	if err != nil && strings.Contains(err.Error(), "missing") {
		u.calls = names[0]
		return (&dryRun{target: u.target}).Compile(source, names...)
	}
	return kernels, err
}

func TestEveryAlgorithmWithWarpsCallsTheSubGroupFunctions(t *testing.T) {
	d, heavy, keys := intelDriver(t, 16), affineHooks, Hooks{Source: sortSource, ItemBytes: 4}
	heavy.Heavy, heavy.Width = true, 1
	d.target.GroupSize = 32
	for name, build := range map[string]func(c Compiler) error{
		"reduce":  func(c Compiler) error { return failure(NewReduce(c, ReduceSpec{Hooks: heavy})) },
		"scan":    func(c Compiler) error { return failure(NewScan(c, ScanSpec{Hooks: heavy, Exact: true})) },
		"compact": func(c Compiler) error { return failure(NewCompact(c, CompactSpec{Hooks: heavy})) },
		"sum":     func(c Compiler) error { return failure(NewKeyedSum(c, HistogramSpec{heavy, 9000}, 4)) },
		"pick":    func(c Compiler) error { return failure(NewPick(c, PickSpec{Hooks: keys, KeyBits: 32})) },
		"sort": func(c Compiler) error {
			keys.Long = true // which leaves only the ranking to sub-groups
			defer func() { keys.Long = false }()
			return failure(NewSort(c, SortSpec{Hooks: keys, KeyBits: 8}))
		},
	} {
		u := &usageCheck{Driver: d}
		if err := build(u); err != nil || u.calls == "" {
			t.Errorf("%s does not shuffle or vote (%v)", name, err)
		}
	}
}

func failure[T any](_ T, err error) error { return err }

func TestHeavyReductionMatchesALoop(t *testing.T) {
	onAffineRigs(t, func(t *testing.T, rig *affineRig) {
		hooks := affineHooks
		hooks.Heavy, hooks.Width = true, 1
		reduce, err := NewReduce(rig, ReduceSpec{Hooks: hooks})
		rig.must(err)
		random := rand.New(rand.NewPCG(9, 10))
		for _, table := range []Table{{Rows: 70, Columns: 3}, {Rows: 5, Columns: 101}, {Rows: 3, Columns: 1300}} {
			// Maps that only shift commute.
			items, want := randomAffines(random, table.Rows*table.Columns), make([]affine, table.Rows*table.Columns)
			for i := range items {
				total := &want[i-i%table.Columns]
				items[i].Scale, *total = 1, affine{1, total.Shift + items[i].Shift}
			}
			out := sent(rig, make([]affine, len(items)))
			rig.bind(sent(rig, items), nil, out, table.Columns, 1)
			rig.must(reduce.Run(rig, table))
			if i := mismatch(fetched(rig, out), want); i >= 0 {
				t.Errorf("%+v: row %d is wrong", table, i/table.Columns)
			}
		}
	})
}

func TestSubGroupSizesFollowWhatADevicePromises(t *testing.T) {
	for _, c := range []struct {
		family     cl.Family
		extensions string
		required   []int
		want       []int
	}{
		{cl.AMD, "cl_khr_subgroups", nil, []int{64}},
		{cl.Intel, "cl_intel_subgroups", []int{8, 16, 32}, []int{16, 32, 8}},
		{cl.Mesa, "cl_khr_subgroup_shuffle cl_khr_subgroup_ballot", nil, []int{64}},
		{cl.Mesa, "cl_khr_subgroups cl_khr_subgroup_shuffle", nil, nil},
		{cl.Qualcomm, "cl_khr_subgroup_shuffle cl_khr_subgroup_ballot", []int{128}, nil},
		{cl.PoCL, "cl_intel_subgroups", []int{8, 16}, nil},
		{cl.Apple, "", nil, nil},
	} {
		info := cl.DeviceInfo{Extensions: strings.Fields(c.extensions), SubGroupSizes: c.required}
		if got := subGroupSizes(info, cl.Traits{Family: c.family, SIMDWidth: 64}); !slices.Equal(got, c.want) {
			t.Errorf("%s with %q: got %v, want %v", c.family, c.extensions, got, c.want)
		}
	}
}
