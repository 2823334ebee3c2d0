# One toppling of a sandpile, whose grains fall off the edges.
# kind: automata
# gpu: n=14000
# cpu: n=5000
# tiny: n=15

grains = (noise(1, (n, n)) * 7).astype(np.uint8)

# program
falling = grains // 4
pile = grains % 4
pile[1:, :] += falling[:-1, :]
pile[:-1, :] += falling[1:, :]
pile[:, 1:] += falling[:, :-1]
pile[:, :-1] += falling[:, 1:]
pile
