# A camera's Bayer mosaic made into RGB: white balance, bilinear demosaicing, a colour matrix and gamma.
# kind: images
# gpu: h=6336, w=9504
# cpu: h=1400, w=2100
# tiny: h=10, w=14

raw = (noise(1, (h, w)) * 3000 + 800).astype(np.int16)
matrix = np.array([[1.3, -0.2, -0.1], [-0.1, 1.2, -0.1], [0.0, -0.2, 1.2]], dtype=np.float32)

# program
def interpolate(plane, side, corner):
    p = np.pad(plane, 1, mode="reflect")
    sides = p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:]
    if corner == 0:
        return plane + side * sides
    return plane + side * sides + corner * (p[:-2, :-2] + p[:-2, 2:] + p[2:, :-2] + p[2:, 2:])

linear = (raw.astype(np.float32) - 256) / (4095 - 256)
red, green, blue = np.zeros_like(linear), np.zeros_like(linear), np.zeros_like(linear)
red[0::2, 0::2] = 1.2 * linear[0::2, 0::2]
green[0::2, 1::2] = linear[0::2, 1::2]
green[1::2, 0::2] = linear[1::2, 0::2]
blue[1::2, 1::2] = 1.1 * linear[1::2, 1::2]
rgb = np.stack([interpolate(red, 0.5, 0.25), interpolate(green, 0.25, 0), interpolate(blue, 0.5, 0.25)], axis=-1)
rgb = np.clip(rgb @ matrix.T, 0, 1)
np.where(rgb < 0.0031308, 12.92 * rgb, 1.055 * rgb ** (1 / 2.4) - 0.055)
