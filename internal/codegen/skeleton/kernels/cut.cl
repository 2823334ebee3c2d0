
// A launch may come in pieces, each a run of its work-groups. A piece has three dimensions, and
// its offsets in the two that it does not use are its first group and the number of all groups.
// The code after this sees the whole launch. In a launch that is not cut, both offsets are zero.
CLOVE_INLINE size_t clove_whole_group_id(uint axis) { return axis ? 0 : get_global_offset(1) + get_group_id(0); }
CLOVE_INLINE size_t clove_whole_num_groups(uint axis) { return axis ? 1 : max((ulong)get_global_offset(2), (ulong)get_num_groups(0)); }
CLOVE_INLINE size_t clove_whole_global_id(uint axis) { return axis ? 0 : clove_whole_group_id(0) * CLOVE_GROUP + get_local_id(0); }
CLOVE_INLINE size_t clove_whole_global_size(uint axis) { return axis ? 1 : clove_whole_num_groups(0) * CLOVE_GROUP; }
CLOVE_INLINE uint clove_whole_work_dim(void) { return get_work_dim() == 3 ? 1 : get_work_dim(); }

#undef get_group_id
#undef get_num_groups
#undef get_global_id
#undef get_global_size
#undef get_work_dim
#define get_group_id(axis) clove_whole_group_id(axis)
#define get_num_groups(axis) clove_whole_num_groups(axis)
#define get_global_id(axis) clove_whole_global_id(axis)
#define get_global_size(axis) clove_whole_global_size(axis)
#define get_work_dim() clove_whole_work_dim()
