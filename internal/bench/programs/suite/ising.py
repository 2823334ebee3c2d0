# A Metropolis update of the black squares of an Ising lattice, and its magnetisation.
# kind: automata
# gpu: n=12000
# cpu: n=3000
# tiny: n=14

spins = (noise(1, (n, n)) < 0.6).astype(np.int8) * 2 - 1
chance = noise(2, (n, n))

# program
beta = 0.44
i = np.arange(n, dtype=np.int32)
black = (i[:, None] + i[None, :]) % 2 == 0
around = np.roll(spins, 1, 0) + np.roll(spins, -1, 0) + np.roll(spins, 1, 1) + np.roll(spins, -1, 1)
cost = (2 * spins * around).astype(np.float32)
flipped = np.where(black & (chance < np.exp(-beta * cost)), -spins, spins)
flipped, flipped.sum()
