# The slope, the shading and the direction of steepest descent at each cell of a map of heights.
# kind: terrain
# gpu: rows=7201, columns=10801
# cpu: rows=1201, columns=1801
# tiny: rows=11, columns=14

height = 40 * noise(1, (rows, columns)) + 100 * np.sin(np.arange(columns, dtype=np.float32) / 50)

# program
cell, azimuth = 30.0, 2.356
z = np.pad(height, 1, mode="edge")
nw, north, ne = z[:-2, :-2], z[:-2, 1:-1], z[:-2, 2:]
west, east = z[1:-1, :-2], z[1:-1, 2:]
sw, south, se = z[2:, :-2], z[2:, 1:-1], z[2:, 2:]
rise_x = ((ne + 2 * east + se) - (nw + 2 * west + sw)) / 8
rise_y = ((sw + 2 * south + se) - (nw + 2 * north + ne)) / 8
slope = np.arctan2(np.hypot(rise_x, rise_y), cell)
aspect = np.arctan2(rise_y, -rise_x)
shade = 0.5**0.5 * (np.cos(slope) + np.sin(slope) * np.cos(azimuth - aspect))
drop = np.stack([height - east, (height - se) / 2**0.5, height - south, (height - sw) / 2**0.5,
                 height - west, (height - nw) / 2**0.5, height - north, (height - ne) / 2**0.5])
direction = np.where(drop.max(axis=0) > 0, drop.argmax(axis=0) + 1, 0).astype(np.uint8)
np.rad2deg(slope), 255 * np.maximum(shade, 0), direction
