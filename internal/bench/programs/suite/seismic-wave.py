# One step of an acoustic wave in three dimensions, of fourth order, with zeros outside.
# kind: stencils
# gpu: n=448
# cpu: n=180
# tiny: n=9

u = noise(1, (n, n, n)) - 0.5
before = noise(2, (n, n, n)) - 0.5
speed = noise(3, (n, n, n)) + 1.5

# program
p = np.pad(u, 2)
near = p[1:-3, 2:-2, 2:-2] + p[3:-1, 2:-2, 2:-2] + p[2:-2, 1:-3, 2:-2] + p[2:-2, 3:-1, 2:-2] + p[2:-2, 2:-2, 1:-3] + p[2:-2, 2:-2, 3:-1]
far = p[:-4, 2:-2, 2:-2] + p[4:, 2:-2, 2:-2] + p[2:-2, :-4, 2:-2] + p[2:-2, 4:, 2:-2] + p[2:-2, 2:-2, :-4] + p[2:-2, 2:-2, 4:]
laplacian = -7.5 * u + 4 / 3 * near - far / 12
2 * u - before + (0.1 * speed)**2 * laplacian
