# Diagnostics of a weather model's columns: humidity, heights, precipitable water and the cover of clouds.
# kind: weather
# gpu: levels=91, lat=721, lon=1440
# cpu: levels=37, lat=241, lon=480
# tiny: levels=7, lat=5, lon=9

sigma = np.linspace(1, 0.1, levels + 1).astype(np.float32)
surface = 95000 + 8000 * noise(1, (lat, lon))
temperature = 215 + 75 * sigma[1:, None, None] + 6 * noise(2, (levels, lat, lon))
q = 0.012 * sigma[1:, None, None] ** 3 * noise(3, (levels, lat, lon))

# program
g, rd = 9.81, 287.04
half = sigma[:, None, None] * surface
p = 0.5 * (half[:-1] + half[1:])
dp = half[:-1] - half[1:]
celsius = temperature - 273.15
saturation = 611.2 * np.exp(17.67 * celsius / (celsius + 243.5))
vapour = q * p / (0.622 + 0.378 * q)
humidity = np.clip(vapour / saturation, 0, 1)
virtual = temperature * (1 + 0.61 * q)
height = np.cumsum(rd / g * virtual * dp / p, axis=0)
water = (q * dp).sum(axis=0) / g
cloud = 0.05 * np.maximum((humidity - 0.6) / 0.4, 0) ** 2
cover = 1 - np.prod(1 - cloud, axis=0)
humidity, height, water, cover
