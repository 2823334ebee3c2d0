# The cheapest routes of two legs: a matrix product with minimum and sum.
# kind: pairs
# gpu: n=1500
# cpu: n=400
# tiny: n=19

a = noise(1, (n, n))
b = noise(2, (n, n))

# program
np.min(a[:, :, None] + b[None, :, :], axis=1)
