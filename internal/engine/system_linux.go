package engine

import (
	"fmt"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// hugeBlock is the least size that surely holds a whole huge page.
const hugeBlock = 4 << 20

// preferHugePages makes memory several times faster to touch first, and to cross
// with a long stride. It is advice, which the system may refuse.
func preferHugePages(pages []byte) {
	if len(pages) >= hugeBlock {
		_ = unix.Madvise(pages, unix.MADV_HUGEPAGE)
	}
}

var physicalMemory = sync.OnceValue(func() int64 {
	var info unix.Sysinfo_t
	if unix.Sysinfo(&info) != nil {
		return unknownMemory
	}
	return int64(info.Totalram) * int64(info.Unit)
})

var ownGroups = sync.OnceValue(func() []controlGroup { return controlGroups(os.DirFS("/"), physicalMemory()) })

// bounds returns the limits of a process whose Go runtime and claims hold the given bytes.
func bounds(own int64) []bound {
	list := []bound{{name: "the machine's memory", limit: physicalMemory(), used: own}}
	use := sync.OnceValue(func() processMemory { return readProcessMemory(own) })
	add := func(name string, resource int, used func() int64) {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) == nil && limit.Cur < math.MaxInt64 {
			list = append(list, bound{name: name, limit: int64(limit.Cur), used: used(), fixed: max(used()-own, 0)})
		}
	}
	add("the process's data limit (ulimit -d)", unix.RLIMIT_DATA, func() int64 { return use().data })
	add("the process's address space (ulimit -v)", unix.RLIMIT_AS, func() int64 { return use().size })
	for _, g := range ownGroups() {
		// A group counts a page only once it has been touched.
		used := max(g.used(), use().anonymous) + max(own-use().anonymous, 0)
		list = append(list, bound{name: "the control group's memory limit", limit: g.limit, used: used})
	}
	return list
}

// processMemory has the bytes of a process's address space, of its data, and of the data that is resident.
type processMemory struct{ size, data, anonymous int64 }

// readProcessMemory falls back on what is known to be held, if there is no /proc.
func readProcessMemory(known int64) processMemory {
	var size, resident, shared, code, unused, data int64
	text, _ := os.ReadFile("/proc/self/statm")
	if _, err := fmt.Sscan(string(text), &size, &resident, &shared, &code, &unused, &data); err != nil {
		return processMemory{known, known, known}
	}
	page := int64(os.Getpagesize())
	return processMemory{size: size * page, data: data * page, anonymous: (resident - shared) * page}
}

// controlGroup is a group that limits the process's memory.
type controlGroup struct {
	root   fs.FS
	folder string
	limit  int64
	// counters name the lines of memory.stat with what the system cannot drop, as it can cached files.
	counters []string
}

// controlGroups returns those of the process's groups and their ancestors whose limits are below a size.
func controlGroups(root fs.FS, below int64) (groups []controlGroup) {
	memberships, _ := fs.ReadFile(root, "proc/self/cgroup")
	for line := range strings.Lines(string(memberships)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) < 3 || fields[1] != "" && !slices.Contains(strings.Split(fields[1], ","), "memory") {
			continue
		}
		name, counters := "memory.max", []string{"anon", "shmem"}
		if fields[1] != "" { // version 1
			name, counters = "memory.limit_in_bytes", []string{"total_rss", "total_shmem"}
		}
		for group := path.Clean("/" + fields[2]); ; group = path.Dir(group) {
			folder := path.Join("sys/fs/cgroup", fields[1], group)
			text, _ := fs.ReadFile(root, path.Join(folder, name))
			if limit, err := strconv.ParseInt(strings.TrimSpace(string(text)), 10, 64); err == nil && 0 <= limit && limit < below {
				groups = append(groups, controlGroup{root, folder, limit, counters})
			}
			if group == "/" {
				break
			}
		}
	}
	return groups
}

// used is the memory of all the group's processes.
func (g controlGroup) used() (bytes int64) {
	text, _ := fs.ReadFile(g.root, path.Join(g.folder, "memory.stat"))
	for line := range strings.Lines(string(text)) {
		if name, value, _ := strings.Cut(strings.TrimSpace(line), " "); slices.Contains(g.counters, name) {
			if n, err := strconv.ParseUint(value, 10, 56); err == nil {
				bytes += int64(n)
			}
		}
	}
	return bytes
}
