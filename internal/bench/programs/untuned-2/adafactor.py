# A step of Adafactor, which keeps the second moments of a matrix by row and by column.
# kind: training
# gpu: rows=32128, columns=4096
# cpu: rows=8032, columns=2048
# tiny: rows=19, columns=12

weights = noise(1, (rows, columns)) - 0.5
gradient = (noise(2, (rows, columns)) - 0.5) * 0.1
by_row = (noise(3, (rows,)) + 0.1) * 1e-3
by_column = (noise(4, (columns,)) + 0.1) * 1e-3

# program
def rms(a):
    return np.sqrt(np.mean(a**2))

beta, rate, decay = 0.8, 0.01, 0.1
squared = gradient**2 + 1e-30
new_row = beta * by_row + (1 - beta) * squared.mean(axis=1)
new_column = beta * by_column + (1 - beta) * squared.mean(axis=0)
update = gradient / np.sqrt(np.outer(new_row, new_column) / new_row.mean())
update /= np.maximum(rms(update), 1.0)
alpha = rate * np.maximum(rms(weights), 1e-3)
weights * (1 - decay * alpha) - alpha * update, new_row, new_column
