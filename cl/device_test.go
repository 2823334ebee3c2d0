package cl_test

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
)

func TestManyGoroutinesListDevicesInANewProcess(t *testing.T) {
	if !inChild() {
		cltest.Device(t)
		ok(t, failure(child(t)))
		return
	}
	lists := make([][]*cl.Device, 16)
	var group sync.WaitGroup
	for i := range lists {
		group.Go(func() { lists[i], _ = cl.Devices() })
	}
	group.Wait()
	for _, list := range lists {
		if len(list) == 0 || !slices.Equal(list, lists[0]) {
			t.Fatalf("the goroutines found %v", lists)
		}
	}
}

func TestInfoAndTraitsAgree(t *testing.T) {
	for _, d := range cltest.Devices(t) {
		info, traits := d.Info(), d.Traits()
		if info.Name == "" || info.MaxComputeUnits < 1 || info.MaxMemAllocSize < 1<<20 || len(info.MaxWorkItemSizes) < 3 ||
			!info.NumericVersion.AtLeast(1, 2) || !strings.Contains(info.Version, info.NumericVersion.String()) {
			t.Errorf("implausible info: %+v", info)
		}
		if traits.Family == cl.UnknownFamily || traits.SIMDWidth < 1 || traits.LocalMemory < 1024 || traits.LocalMemory > info.LocalMemSize {
			t.Errorf("implausible traits: %+v", traits)
		}
		equal(t, traits.Float64, d.HasExtension("cl_khr_fp64"))
		equal(t, traits.Simulator, strings.Contains(info.Name, "Oclgrind"))
		equal(t, info.NVIDIA != nil, d.HasExtension("cl_nv_device_attribute_query"))
		if info.NVIDIA != nil {
			equal(t, traits.SIMDWidth, 32)
		}
		own, err := d.Platform().Devices()
		ok(t, err)
		equal(t, slices.Contains(own, d), true)
	}
}

func TestSelectDeviceByNameOrListsWhatThereIs(t *testing.T) {
	d := cltest.Device(t)
	found, err := cl.SelectDevice(strings.ToUpper(d.String()))
	ok(t, err)
	equal(t, strings.Contains(found.String(), d.String()), true)
	refused(t, failure(cl.SelectDevice("abacus")), `"abacus"`, d.String())
}

func TestClocksAdvance(t *testing.T) {
	d := cltest.Device(t)
	_, before, err := d.Clocks()
	needs(t, d.Platform().Info().HostTimerResolution != 0, err)
	_, after, err := d.Clocks()
	ok(t, err)
	if before <= 0 || after < before {
		t.Errorf("the host's clock read %v, then %v", before, after)
	}
}

func TestSubDevicesShareAContext(t *testing.T) {
	d := cltest.Device(t)
	parts, err := d.PartitionEqually(max(d.Info().MaxComputeUnits/2, 1))
	needs(t, slices.Contains(d.Info().PartitionProperties, cl.PartitionEqually), err)
	for _, part := range parts {
		equal(t, part.Parent() == d, true)
		equal(t, part.Info().MaxComputeUnits, max(d.Info().MaxComputeUnits/2, 1))
	}
	c := cltest.Keep(cl.NewContext(parts...))(t)
	refused(t, failure(c.NewQueue(d)), "not a device of this context")
	again, err := cl.DeviceFromHandle(parts[0].Handle())
	ok(t, err)
	equal(t, again.Parent() == d, true)
	ok(t, again.Close())
	for _, part := range parts {
		ok(t, part.Close()) // the context keeps them
	}

	cache := cl.CacheIn(t.TempDir())
	cltest.Keep(c.Build(addSource, cache))(t)
	k := kernel(t, cltest.Keep(c.Build(addSource, cache))(t), "add")
	b := cltest.Keep(cl.BufferFrom(c, []int32{1, 2}))(t)
	var last *cl.Event
	var q *cl.Queue
	for i, part := range c.Devices() {
		q = cltest.Keep(c.NewQueue(part))(t)
		var after cl.Option
		if i > 0 {
			after = cl.After(last)
		}
		ok(t, b.Migrate(q, 0, after))
		ok(t, k.Launch(q, cl.Global(2), b, b, 10, cl.Record(&last)))
		defer last.Close()
	}
	n := int32(len(parts))
	equal(t, download(t, q, b), []int32{1 + 10*n, 2 + 10*n})
}

func TestPartitionByCounts(t *testing.T) {
	d := cltest.Device(t)
	parts, err := d.PartitionByCounts(1)
	needs(t, slices.Contains(d.Info().PartitionProperties, cl.PartitionByCounts), err)
	equal(t, len(parts), 1)
	equal(t, parts[0].Info().MaxComputeUnits, 1)
	ok(t, parts[0].Close())
	is(t, failure(cl.NewContext(parts[0])), cl.ErrClosed)
	refused(t, failure(d.PartitionByCounts(1, d.Info().MaxComputeUnits)), "do not fit")
	refused(t, failure(d.PartitionByCounts()), "no counts")
	refused(t, failure(d.PartitionEqually(0)), "do not fit")
	is(t, failure(d.PartitionByAffinity(0)), errors.ErrUnsupported)
}

func TestContextRefusesBadListsOfDevices(t *testing.T) {
	d := cltest.Device(t)
	refused(t, failure(cl.NewContext(d, d)), "twice")
	refused(t, failure(cl.NewContext(nil)), "nil")
	for _, other := range cltest.Devices(t) {
		if other.Platform() != d.Platform() {
			refused(t, failure(cl.NewContext(d, other)), "different platforms")
		}
	}
}
