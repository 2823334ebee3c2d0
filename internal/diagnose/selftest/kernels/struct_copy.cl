// Structs that only copies read between two stores: in a row, from a function, and with padding.
typedef struct { int v; } box;
typedef struct { char tag; int v; } padded;

box boxed(int v) { return (box){v}; }
padded sum(padded a, padded b) { return (padded){1, a.v + b.v}; }

kernel void test(global int *out)
{
    global box *boxes = (global box *)out;
    box b;
    b.v = 1;
    boxes[0] = b;
    b.v = 2;
    boxes[1] = b;
    for (int i = 2; i < 6; i++) boxes[i] = boxed(i + 1);
    padded total = {0, 0};
    for (int i = 1; i < 5; i++) total = sum(total, (padded){0, i});
    out[6] = total.v;
}
