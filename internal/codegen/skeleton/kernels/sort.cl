// What every sort shares: an item may carry a value, which moves with it.

#if CLOVE_VALUES
CLOVE_LOADER clove_value clove_fetch_value(CLOVE_PARAMS, clove_index row, clove_index column) {
    return clove_load_value(CLOVE_ARGS, row, column);
}
#define CLOVE_LOAD_VALUE(row, column) clove_fetch_value(CLOVE_ARGS, row, column)
#define CLOVE_CARRIED(value) (value)
#define CLOVE_DELIVER(row, column, item, value) clove_store_pair(CLOVE_ARGS, row, column, item, value)
#else
typedef uchar clove_value;
#define CLOVE_LOAD_VALUE(row, column) 0
#define CLOVE_CARRIED(value) 0
#define CLOVE_DELIVER(row, column, item, value) clove_store(CLOVE_ARGS, row, column, item)
#endif
