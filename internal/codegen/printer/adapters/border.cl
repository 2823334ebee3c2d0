// Takes one coordinate off the number of a point outside a box. On this axis the box has `inner`
// of the `length` coordinates, from `start`. Beneath each coordinate lie `all` points, and `rim` of
// them are outside the box if the coordinate is inside.
CLOVE_INLINE clove_index clove_border_coordinate(clove_index* i, bool* outside, clove_index start, clove_index inner,
                                                 clove_index length, clove_index all, clove_index rim) {
    const clove_index beside = (length - inner) * all;
    const bool inside = !*outside && *i >= beside;
    const clove_index rest = inside ? *i - beside : *i, each = inside ? rim : all, number = rest / each;
    const clove_index coordinate = inside ? start + number : *outside || number < start ? number : number + inner;
    *i = rest - number * each;
    *outside = !inside;
    return coordinate;
}
