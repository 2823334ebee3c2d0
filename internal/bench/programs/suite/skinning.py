# Vertices moved by a blend of four 4 × 4 matrices each.
# kind: algebra
# gpu: n=4000000, bones=64
# cpu: n=300000, bones=64
# tiny: n=29, bones=6

points = noise(1, (n, 4))
matrices = noise(2, (bones, 4, 4))
bone = (noise(3, (n, 4)) * bones).astype(np.int32) % bones
weight = noise(4, (n, 4)) / 2

# program
blend = (matrices[bone] * weight[:, :, None, None]).sum(axis=1)
moved = (blend @ points[:, :, None])[:, :, 0]
moved[:, :3] / moved[:, 3:]
