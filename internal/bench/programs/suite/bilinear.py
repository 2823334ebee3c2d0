# An RGB image turned and scaled by bilinear resampling.
# kind: images
# gpu: n=8000
# cpu: n=1200
# tiny: n=14

image = noise(1, (n, n, 3))

# program
row = np.arange(n, dtype=np.float32)[:, None] - n / 2
col = np.arange(n, dtype=np.float32)[None, :] - n / 2
y = np.clip(0.875 * row + 0.15625 * col + n / 2, 0, n - 2)
x = np.clip(0.875 * col - 0.15625 * row + n / 2, 0, n - 2)
y0 = np.floor(y).astype(np.int32)
x0 = np.floor(x).astype(np.int32)
fy = (y - np.floor(y))[..., None]
fx = (x - np.floor(x))[..., None]
top = image[y0, x0] * (1 - fx) + image[y0, x0 + 1] * fx
bottom = image[y0 + 1, x0] * (1 - fx) + image[y0 + 1, x0 + 1] * fx
top * (1 - fy) + bottom * fy
