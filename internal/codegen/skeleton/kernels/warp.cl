// NVIDIA's warp instructions and memory ordering, which its OpenCL C offers only as
// inline PTX. On the other tiers this file is empty.
//
// All 32 lanes of a warp must reach a shuffle or a vote together, so groups that use
// them are a multiple of 32 in size.

#if CLOVE_NVIDIA

#define CLOVE_WARP 32

// The value that another lane has. Where there is no such lane, the caller's own.
CLOVE_INLINE uint clove_shuffle(uint value, uint lane) {
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(value) : "r"(lane));
    return value;
}

CLOVE_INLINE uint clove_shuffle_up(uint value, uint distance) {
    asm volatile("shfl.sync.up.b32 %0, %0, %1, 0, 0xffffffff;" : "+r"(value) : "r"(distance));
    return value;
}

CLOVE_INLINE uint clove_shuffle_down(uint value, uint distance) {
    asm volatile("shfl.sync.down.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(value) : "r"(distance));
    return value;
}

CLOVE_INLINE uint clove_shuffle_xor(uint value, uint flipped) {
    asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(value) : "r"(flipped));
    return value;
}

// Bit i is set if the condition holds in lane i.
CLOVE_INLINE uint clove_ballot(uint condition) {
    uint lanes;
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                 : "=r"(lanes) : "r"(condition));
    return lanes;
}

// The lanes whose values have the same low bits as the caller's. The count is a constant.
CLOVE_INLINE uint clove_peers(uint value, int bits) {
    uint peers = ~0u;
#pragma unroll
    for (int bit = 0; bit < bits; bit++) {
        uint same;
        asm volatile("{ .reg .pred p; and.b32 %0, %1, %2; setp.ne.u32 p, %0, 0;"
                     "vote.sync.ballot.b32 %0, p, 0xffffffff; @!p not.b32 %0, %0; }"
                     : "=r"(same) : "r"(value), "r"(1u << bit));
        peers &= same;
    }
    return peers;
}

// The bits of the lanes below the caller's.
CLOVE_INLINE uint clove_lanes_below(void) {
    uint lanes;
    asm("mov.u32 %0, %%lanemask_lt;" : "=r"(lanes));
    return lanes;
}

// A barrier for one warp, which also orders its accesses to memory.
CLOVE_INLINE void clove_warp_barrier(void) { asm volatile("bar.warp.sync 0xffffffff;" ::: "memory"); }

// Orders the caller's accesses to memory as other groups see them. OpenCL's
// mem_fence does so only within a group.
CLOVE_INLINE void clove_device_fence(void) { asm volatile("membar.gl;" ::: "memory"); }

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

#endif
