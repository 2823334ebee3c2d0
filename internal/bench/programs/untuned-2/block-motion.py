# The motion of each 8 × 8 block between frames of bytes, by the least sum of absolute differences.
# kind: video
# gpu: frames=61, h=1080, w=1920
# cpu: frames=3, h=720, w=1280
# tiny: frames=3, h=16, w=24

video = (noise(1, (frames, h, w)) * 256).astype(np.uint8)

# program
current = video[1:].astype(np.int16)
previous = np.pad(video[:-1], ((0, 0), (2, 2), (2, 2)), mode="edge").astype(np.int16)
costs = []
for dy in range(5):
    for dx in range(5):
        difference = np.abs(current - previous[:, dy:dy + h, dx:dx + w])
        costs.append(difference.reshape(frames - 1, h // 8, 8, w // 8, 8).sum(axis=(2, 4)))
cost = np.stack(costs, axis=-1)
best = cost.argmin(axis=-1)
best // 5 - 2, best % 5 - 2, cost.min(axis=-1)
