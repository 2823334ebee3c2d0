# One step of charged particles in electric and magnetic fields.
# kind: particles
# gpu: n=16000000
# cpu: n=1500000
# tiny: n=53

x = noise(1, (n, 3))
v = noise(2, (n, 3)) - 0.5
E = noise(3, (n, 3)) - 0.5
B = noise(4, (n, 3)) * 2

# program
dt = 0.05
t = 0.5 * dt * B
s = 2 * t / (1 + np.sum(t * t, axis=1, keepdims=True))
a = v + 0.5 * dt * E
b = a + np.stack([a[:, 1] * t[:, 2] - a[:, 2] * t[:, 1], a[:, 2] * t[:, 0] - a[:, 0] * t[:, 2], a[:, 0] * t[:, 1] - a[:, 1] * t[:, 0]], axis=1)
c = a + np.stack([b[:, 1] * s[:, 2] - b[:, 2] * s[:, 1], b[:, 2] * s[:, 0] - b[:, 0] * s[:, 2], b[:, 0] * s[:, 1] - b[:, 1] * s[:, 0]], axis=1)
v_new = c + 0.5 * dt * E
x + dt * v_new, v_new
