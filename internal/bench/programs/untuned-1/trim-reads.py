# Sequencing reads cut at the first window of low quality, and the reads that still cover each position.
# kind: genomics
# gpu: reads=2000000, length=151
# cpu: reads=150000, length=151
# tiny: reads=23, length=31

bases = (noise(1, (reads, length)) * 4).astype(np.uint8) + 1
quality = (74 - 40 * noise(2, (reads, length)) * np.linspace(0.2, 1, length).astype(np.float32)).astype(np.uint8)

# program
phred = quality.astype(np.int16) - 33
window = phred[:, :-3] + phred[:, 1:-2] + phred[:, 2:-1] + phred[:, 3:]
bad = window < 4 * 18
end = np.where(bad.any(axis=1), bad.argmax(axis=1), length)
keep = np.arange(length) < end[:, None]
trimmed = np.where(keep & (phred >= 10), bases, 0)
trimmed, end, keep.sum(axis=0)
