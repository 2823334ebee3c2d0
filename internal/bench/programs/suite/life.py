# One generation of Conway's Life on a torus of bytes.
# kind: automata
# gpu: n=16384
# cpu: n=6000
# tiny: n=19

board = (noise(1, (n, n)) < 0.35).astype(np.uint8)

# program
rows = board + np.roll(board, 1, axis=0) + np.roll(board, -1, axis=0)
count = rows + np.roll(rows, 1, axis=1) + np.roll(rows, -1, axis=1) - board
((count == 3) | ((board == 1) & (count == 2))).astype(np.uint8)
