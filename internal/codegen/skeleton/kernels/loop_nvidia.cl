// A barrier across work-groups. It could hang if it waited for a group that has not started, as when another
// process holds a part of the GPU. So the groups enrol first, and one that comes too late does nothing
// (the occupancy discovery of Sorensen et al., 2016). The words of the state are a cache line apart.
#define CLOVE_ENROLLED 0
#define CLOVE_RUNNING 32
#define CLOVE_ARRIVED 64
#define CLOVE_CLOSED 0x40000000u

// The loads that follow this one see all that was released before the value was written, whatever their caches held.
CLOVE_INLINE uint clove_acquire(global uint* word) {
    uint value;
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(value) : "l"(word) : "memory");
    return value;
}

CLOVE_INLINE void clove_release(global uint* word, uint more) {
    asm volatile("red.release.gpu.global.add.u32 [%0], %1;" : : "l"(word), "r"(more) : "memory");
}

// The roll gets the group's number and the count of groups, which is 0 if it is too late.
CLOVE_INLINE void clove_enrol(global uint* state, local uint* roll) {
    if (get_local_id(0) == 0) {
        const uint ticket = atomic_inc(state + CLOVE_ENROLLED);
        uint count = 0;
        if (ticket == 0) {
            for (int look = 0; look < 256 && clove_acquire(state + CLOVE_ENROLLED) < CLOVE_GROUPS; look++) {}
            count = atomic_or(state + CLOVE_ENROLLED, CLOVE_CLOSED);
            clove_release(state + CLOVE_RUNNING, count);
        }
        while (ticket < CLOVE_CLOSED && count == 0) count = clove_acquire(state + CLOVE_RUNNING);
        roll[0] = ticket;
        roll[1] = count;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

// The groups wait until they have arrived so many times in all.
CLOVE_INLINE void clove_meet(global uint* state, uint arrivals) {
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) {
        clove_release(state + CLOVE_ARRIVED, 1);
        while (clove_acquire(state + CLOVE_ARRIVED) < arrivals) {}
    }
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
}

CLOVE_KERNEL clove_loop_clear(CLOVE_PARAMS, global uint* state) {
    if (get_local_id(0) == 0) state[CLOVE_ENROLLED] = state[CLOVE_RUNNING] = state[CLOVE_ARRIVED] = 0;
}
