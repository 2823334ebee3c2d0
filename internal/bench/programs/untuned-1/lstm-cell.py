# One step of an LSTM over a large batch, in which finished sequences keep their state.
# kind: layers
# gpu: batch=100000, features=80, hidden=192
# cpu: batch=12000, features=80, hidden=192
# tiny: batch=11, features=5, hidden=6

x = noise(1, (batch, features)) * 2 - 1
h = noise(2, (batch, hidden)) * 2 - 1
c = noise(3, (batch, hidden)) * 2 - 1
wx = (noise(4, (4 * hidden, features)) - 0.5) * 0.3
wh = (noise(5, (4 * hidden, hidden)) - 0.5) * 0.3
bias = noise(6, (4 * hidden,)) - 0.5
running = noise(7, (batch,)) < 0.9

# program
def sigmoid(z):
    return 1 / (1 + np.exp(-z))

gates = x @ wx.T + h @ wh.T + bias
i = sigmoid(gates[:, :hidden])
f = sigmoid(gates[:, hidden:2 * hidden])
g = np.tanh(gates[:, 2 * hidden:3 * hidden])
o = sigmoid(gates[:, 3 * hidden:])
c_new = f * c + i * g
h_new = o * np.tanh(c_new)
np.where(running[:, None], h_new, h), np.where(running[:, None], c_new, c)
