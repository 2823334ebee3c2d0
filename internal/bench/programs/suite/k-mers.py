# The counts of all words of six letters in a genome, and each read's share of G and C.
# kind: integers
# gpu: reads=1000000, length=150
# cpu: reads=100000, length=150
# tiny: reads=19, length=25

bases = (noise(1, (reads, length)) * 4).astype(np.uint8)

# program
b = bases.astype(np.int32)
word = b[:, :-5] << 10 | b[:, 1:-4] << 8 | b[:, 2:-3] << 6 | b[:, 3:-2] << 4 | b[:, 4:-1] << 2 | b[:, 5:]
np.bincount(word.ravel(), minlength=4096), ((bases == 1) | (bases == 2)).astype(np.float32).mean(axis=1)
