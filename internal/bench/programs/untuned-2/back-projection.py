# A tomographic slice from its filtered projections, with linear interpolation between detectors.
# kind: tomography
# gpu: n=768, angles=450, detectors=1101
# cpu: n=224, angles=180, detectors=331
# tiny: n=9, angles=12, detectors=17

theta = (np.arange(angles) * np.pi / angles).astype(np.float32)
sinogram = 2 + np.sin(np.arange(detectors, dtype=np.float32) / 20 + theta[:, None]) + 0.05 * noise(1, (angles, detectors))

# program
axis = np.arange(n, dtype=np.float32) - (n - 1) / 2
x, y = np.meshgrid(axis, axis)
t = x * np.cos(theta)[:, None, None] + y * np.sin(theta)[:, None, None] + (detectors - 1) / 2
left = np.floor(t)
share = t - left
i = np.clip(left.astype(np.int32), 0, detectors - 2)
view = np.arange(angles)[:, None, None]
image = ((1 - share) * sinogram[view, i] + share * sinogram[view, i + 1]).sum(axis=0) * (np.pi / angles)
np.where(x**2 + y**2 <= (n / 2) ** 2, image, 0)
