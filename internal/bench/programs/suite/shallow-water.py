# One Lax-Friedrichs step of shallow water on a periodic grid.
# kind: fluids
# gpu: n=6000
# cpu: n=1600
# tiny: n=13

h = noise(1, (n, n)) + 1
hu = noise(2, (n, n)) - 0.5
hv = noise(3, (n, n)) - 0.5

# program
g, c = 9.81, 0.02
fu = hu**2 / h + 0.5 * g * h**2
fv = hv**2 / h + 0.5 * g * h**2
cross = hu * hv / h
h_new = (0.25 * (np.roll(h, 1, 0) + np.roll(h, -1, 0) + np.roll(h, 1, 1) + np.roll(h, -1, 1))
         - c * (np.roll(hu, -1, 1) - np.roll(hu, 1, 1) + np.roll(hv, -1, 0) - np.roll(hv, 1, 0)))
hu_new = (0.25 * (np.roll(hu, 1, 0) + np.roll(hu, -1, 0) + np.roll(hu, 1, 1) + np.roll(hu, -1, 1))
          - c * (np.roll(fu, -1, 1) - np.roll(fu, 1, 1) + np.roll(cross, -1, 0) - np.roll(cross, 1, 0)))
hv_new = (0.25 * (np.roll(hv, 1, 0) + np.roll(hv, -1, 0) + np.roll(hv, 1, 1) + np.roll(hv, -1, 1))
          - c * (np.roll(cross, -1, 1) - np.roll(cross, 1, 1) + np.roll(fv, -1, 0) - np.roll(fv, 1, 0)))
h_new, hu_new, hv_new
