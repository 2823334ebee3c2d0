# A picture of spheres: the nearest hit of each pixel's ray, lit by a distant lamp.
# kind: geometry
# gpu: h=2160, w=3840, spheres=45
# cpu: h=480, w=640, spheres=45
# tiny: h=7, w=9, spheres=6

centre = (noise(1, (spheres, 3)) - 0.5) * 6 + np.array([0, 0, 7], dtype=np.float32)
radius = 0.7 + noise(2, (spheres,))
colour = noise(3, (spheres, 3))
lamp = np.array([0.48, 0.6, -0.64], dtype=np.float32)

# program
x, y = np.meshgrid(np.linspace(-0.6, 0.6, w, dtype=np.float32), np.linspace(0.4, -0.4, h, dtype=np.float32))
ray = np.stack([x, y, np.ones_like(x)], axis=-1).reshape(-1, 3)
ray = ray / np.linalg.norm(ray, axis=1, keepdims=True)
b = ray @ centre.T
discriminant = b**2 - ((centre**2).sum(axis=1) - radius**2)
t = np.where(discriminant > 0, b - np.sqrt(np.maximum(discriminant, 0)), np.inf)
nearest = t.argmin(axis=1)
depth = t.min(axis=1)
hit = np.isfinite(depth)
point = ray * np.where(hit, depth, 0)[:, None]
normal = (point - centre[nearest]) / radius[nearest][:, None]
shade = 0.3 + 0.7 * np.maximum(normal @ lamp, 0)
np.where(hit[:, None], colour[nearest] * shade[:, None], 0.5).reshape(h, w, 3)
