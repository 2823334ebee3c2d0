// Operations on a warp: CLOVE_WARP work-items with neighbouring local ids, which are its lanes.
// There are two forms. NVIDIA's OpenCL C offers them only as inline PTX; elsewhere a warp is one
// of OpenCL's sub-groups, of CLOVE_SUB_GROUP work-items. With neither, CLOVE_WARP is not defined.
// All lanes must reach an operation together.
//
//     clove_shuffle_up(value, distance)  the value of the lane so far below; undefined if there is none
//     clove_shuffle_xor(value, bits)     the value of the lane whose number differs from the caller's in those bits
//     clove_ballot(condition)            a mask whose bit i is set if the condition holds in lane i
//     clove_agreeing(value, bit)         a mask of the lanes that agree with the caller about a bit of the value
//     clove_lanes_below()                a mask of the lanes below the caller's
//     clove_warp_barrier()               a barrier for one warp, which also orders its accesses to local memory

#if CLOVE_SUB_GROUP > 32
typedef ulong clove_lane_mask;
#else
typedef uint clove_lane_mask;
#endif
#define CLOVE_MASK_BITS (8 * (int)sizeof(clove_lane_mask))
#define CLOVE_LANE_BIT(lane) ((clove_lane_mask)1 << (lane))
#define CLOVE_ALL_LANES (~(clove_lane_mask)0 >> (CLOVE_MASK_BITS - CLOVE_WARP))

#if CLOVE_NVIDIA

#define CLOVE_WARP 32

CLOVE_INLINE uint clove_shuffle_up(uint value, uint distance) {
    asm volatile("shfl.sync.up.b32 %0, %0, %1, 0, 0xffffffff;" : "+r"(value) : "r"(distance));
    return value;
}

CLOVE_INLINE uint clove_shuffle_xor(uint value, uint bits) {
    asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(value) : "r"(bits));
    return value;
}

CLOVE_INLINE uint clove_ballot(uint condition) {
    uint lanes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                 : "=r"(lanes) : "r"(condition));
    return lanes;
}

CLOVE_INLINE uint clove_agreeing(uint value, uint bit) {
    uint same;
    asm volatile("{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
                 "vote.sync.ballot.b32 %0, p, 0xffffffff; @!p not.b32 %0, %0; }"
                 : "=r"(same) : "r"(value), "r"(bit));
    return same;
}

CLOVE_INLINE uint clove_lanes_below(void) {
    uint lanes;
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lanes));
    return lanes;
}

CLOVE_INLINE void clove_warp_barrier(void) { asm volatile("bar.warp.sync 0xffffffff;" ::: "memory"); }

// The rest serves look-back, which only NVIDIA's tier has.

CLOVE_INLINE uint clove_shuffle_down(uint value, uint distance) {
    asm volatile("shfl.sync.down.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(value) : "r"(distance));
    return value;
}

// Accesses that are atomic, and that other groups see while the kernel runs.
CLOVE_INLINE uint clove_observe(const global uint* place) {
    uint value;
    asm volatile("ld.volatile.global.u32 %0, [%1];" : "=r"(value) : "l"(place) : "memory");
    return value;
}

CLOVE_INLINE ulong clove_observe_long(const global ulong* place) {
    ulong value;
    asm volatile("ld.volatile.global.u64 %0, [%1];" : "=l"(value) : "l"(place) : "memory");
    return value;
}

CLOVE_INLINE void clove_publish(global uint* place, uint value) {
    asm volatile("st.volatile.global.u32 [%0], %1;" :: "l"(place), "r"(value) : "memory");
}

CLOVE_INLINE void clove_publish_long(global ulong* place, ulong value) {
    asm volatile("st.volatile.global.u64 [%0], %1;" :: "l"(place), "l"(value) : "memory");
}

#elif CLOVE_SUB_GROUP

#define CLOVE_WARP CLOVE_SUB_GROUP

#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

// Where the size cannot be required, the host checks what the compiler chose.
#if defined(__AMDGCN_WAVEFRONT_SIZE) && __AMDGCN_WAVEFRONT_SIZE != CLOVE_WARP
#error "the wavefront has another size"
#endif
#ifdef cl_intel_required_subgroup_size
#undef CLOVE_KERNEL
#define CLOVE_KERNEL \
    kernel __attribute__((reqd_work_group_size(CLOVE_GROUP, 1, 1), intel_reqd_sub_group_size(CLOVE_WARP))) void
#endif

// OpenCL does not say which work-items make up a sub-group, so all the code after this
// numbers them by their sub-group and their lane.
#undef get_local_id
#undef get_global_id
#define get_local_id(axis) ((size_t)(get_sub_group_id() * CLOVE_WARP + get_sub_group_local_id()))
#define get_global_id(axis) (get_group_id(0) * CLOVE_GROUP + get_local_id(0))

// AMD's driver has cl_khr_subgroups, but its shuffles and votes are the compiler's built-ins.
CLOVE_INLINE uint clove_shuffle_up(uint value, uint distance) {
    const uint lane = (get_sub_group_local_id() - distance) % CLOVE_WARP;
#if defined(__AMDGCN__)
    return __builtin_amdgcn_ds_bpermute(4 * lane, value);
#elif defined(cl_khr_subgroup_shuffle_relative)
    return sub_group_shuffle_up(value, distance);
#elif defined(cl_khr_subgroup_shuffle)
    return sub_group_shuffle(value, lane);
#else
    return intel_sub_group_shuffle(value, lane);
#endif
}

CLOVE_INLINE uint clove_shuffle_xor(uint value, uint bits) {
    const uint lane = get_sub_group_local_id() ^ bits;
#if defined(__AMDGCN__)
    return __builtin_amdgcn_ds_bpermute(4 * lane, value);
#elif defined(cl_khr_subgroup_shuffle)
    return sub_group_shuffle(value, lane);
#else
    return intel_sub_group_shuffle(value, lane);
#endif
}

CLOVE_INLINE clove_lane_mask clove_ballot(uint condition) {
#if defined(__AMDGCN__)
    return __builtin_amdgcn_uicmp(condition, 0, 33); // LLVM's number for "not equal"
#elif defined(cl_khr_subgroup_ballot)
    const uint4 words = sub_group_ballot(condition != 0);
    return upsample(words.y, words.x) & CLOVE_ALL_LANES;
#else
    return sub_group_reduce_add(condition ? CLOVE_LANE_BIT(get_sub_group_local_id()) : 0);
#endif
}

CLOVE_INLINE clove_lane_mask clove_agreeing(uint value, uint bit) {
    return clove_ballot(value & bit) ^ (value & bit ? 0 : CLOVE_ALL_LANES);
}

CLOVE_INLINE clove_lane_mask clove_lanes_below(void) { return CLOVE_LANE_BIT(get_sub_group_local_id()) - 1; }

CLOVE_INLINE void clove_warp_barrier(void) { sub_group_barrier(CLK_LOCAL_MEM_FENCE); }

#endif

#ifdef CLOVE_WARP

#define CLOVE_WHOLE_WARPS (CLOVE_GROUP >= CLOVE_WARP)

// The lanes whose values have the same low bits as the caller's. The count is a constant.
CLOVE_INLINE clove_lane_mask clove_peers(uint value, int bits) {
    clove_lane_mask peers = CLOVE_ALL_LANES;
#pragma unroll
    for (int bit = 0; bit < bits; bit++) peers &= clove_agreeing(value, 1u << bit);
    return peers;
}

// The sum of the values up to and including that of the caller, whose lane is given.
CLOVE_INLINE uint clove_warp_sum(uint value, uint lane) {
#pragma unroll
    for (uint distance = 1; distance < CLOVE_WARP; distance *= 2) {
        const uint below = clove_shuffle_up(value, distance);
        if (lane >= distance) value += below;
    }
    return value;
}

#endif
