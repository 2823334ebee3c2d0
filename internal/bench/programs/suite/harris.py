# Harris's measure of corners: gradients, their smoothed products, and a determinant.
# kind: images
# gpu: n=8000
# cpu: n=2200
# tiny: n=17

image = noise(1, (n, n))

# program
ix = (image[1:-1, 2:] - image[1:-1, :-2]) / 2
iy = (image[2:, 1:-1] - image[:-2, 1:-1]) / 2
products = np.stack([ix * ix, ix * iy, iy * iy])
rows = products[:, :-2] + 2 * products[:, 1:-1] + products[:, 2:]
s = (rows[:, :, :-2] + 2 * rows[:, :, 1:-1] + rows[:, :, 2:]) / 16
s[0] * s[2] - s[1]**2 - 0.04 * (s[0] + s[2])**2
