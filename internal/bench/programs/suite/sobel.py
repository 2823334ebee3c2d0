# The edges of an RGB photograph, from bytes to bytes.
# kind: images
# gpu: n=10000
# cpu: n=2500
# tiny: n=18

photo = (noise(1, (n, n, 3)) * 256).astype(np.uint8)

# program
rgb = photo.astype(np.float32)
grey = 0.299 * rgb[..., 0] + 0.587 * rgb[..., 1] + 0.114 * rgb[..., 2]
p = np.pad(grey, 1, mode='edge')
gx = p[:-2, 2:] + 2 * p[1:-1, 2:] + p[2:, 2:] - p[:-2, :-2] - 2 * p[1:-1, :-2] - p[2:, :-2]
gy = p[2:, :-2] + 2 * p[2:, 1:-1] + p[2:, 2:] - p[:-2, :-2] - 2 * p[:-2, 1:-1] - p[:-2, 2:]
np.clip(np.hypot(gx, gy) / 2, 0, 255).astype(np.uint8)
