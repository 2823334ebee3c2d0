# The correlation matrix of a table's columns.
# kind: statistics
# gpu: n=500000, m=200
# cpu: n=50000, m=200
# tiny: n=61, m=7

table = noise(1, (n, m)) + noise(2, (n, 1))

# program
z = (table - table.mean(axis=0)) / table.std(axis=0)
z.T @ z / n
